"""What the text after a label looks like: a secret, a word, a placeholder, or the name of something else."""

import re

Span = tuple[int, int]

MASK = "•" * 8

_PIECE = re.compile(r"[A-Za-z0-9]{8,}")
_SAME_KIND = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PLACEHOLDER = re.compile(
    r"\[.*\]|<.*|\{.*\}|\$\(.*|\$\{.*|%\w+%|\$(?-i:[A-Z][A-Z_]{2,}\d?|[a-z_]+)|.*(?:•••|\*\*\*|…|\.\.\.|xxxx).*"
    r"|(?:your|my|insert|enter|dein|tu|votre)[_-].*|.*[_-]here|(?-i:[A-Z]+(?:_[A-Z]+\d?)+)|[\W_]*|x+"
    r"|pass(?:word|wort|wd)?|pwd?|secret|token|change[_-]?me.*|!vault|!secret|example|placeholder|redacted",
    re.I,
)
_SOMETHING_ELSE = re.compile(
    r"[a-z][a-z0-9+]*://.*|www\..*|(?:~|\.{1,2}|[a-z]:)[/\\].*|/(?-i:[a-z.][\w.-]*)(?:/.*)?"  # a place
    r"|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|(?:process\.env|os\.environ|env|secrets|config|settings|self)[.:].*"
    r"|[\w./-]*\.(?:md|txt|json|ya?ml|toml|env|pem|key|pub|kdbx|pdf|gpg|sh|py|js|ts|conf|html)"
    r"|[\w./-]*\.(?:com|org|net|io|de)"
    r"|\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:T[\d:.]+Z?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d\w*|v?\d+(?:\.\d+)+"
    r"|\d+\+?-?(?:k|m|st|nd|rd|th|[ap]m|bits?|char\w*|digits?|stellig\w*|days?|hours?|min\w*|words?)"
    r"|1password\S*|[2m]fa\S*|(?:sha|aes|rsa|wpa|argon|pbkdf|base|utf|oauth|fido|gpio|md|ed)-?\d+(?:id|-\w+)?"
    r"|(?-i:[A-Z]{2,6}-\d{1,4})|#\d+",
    re.I,
)
# What is said of a password, where the password itself might stand.
_REMARKS = frozenset(
    """
    a an the in on at it its not no yes none null nil true false ok okay same different new old weak strong
    wrong right correct incorrect invalid valid empty blank unknown unset set gone lost kept sent safe secure
    insecure fine good bad long short simple easy hard private public optional mandatory necessary obsolete
    here there elsewhere above below inside that this mine his hers ours theirs yours what tbd todo n/a na
    unchanged reset done due overdue ask see default string str text int never always again too now
    still later soon
    forgotten hidden written given known stolen broken taken case-sensitive lowercase uppercase random unique
    sensitive confidential temporary dead live active ready out off up down important enough awful
    bitwarden lastpass keepass keepassxc dashlane keychain vault nordpass enpass protonpass icloud
    falsch richtig neu alt leer unbekannt geheim sicher unsicher abgelaufen geändert gleich weg vergessen
    bekannt nötig erforderlich ungültig gültig schwach kein keins keines nein ja siehe dasselbe unverändert
    incorrecta correcta nueva vieja débil segura secreta obligatoria necesaria desconocida ninguna misma
    incorrecto correcto larga corta fácil importante
    faux bon mauvais expiré faible fort inconnu obligatoire requis aucun identique vide oublié changé perdu
    errada неверный прежний старый новый изменён
    """.split()  # noqa: SIM905
)
_REMARK_ENDING = re.compile(r".{3,}(?:ed|ing|ly|[ai]ble|less|ous|ful|[ai]d[ao]|ée?s?|iert)|ge.{3,}(?:t|en)")


def is_random(text: str) -> bool:
    """Whether a stretch of it is too mixed, or too long, for a word with a number."""
    for piece in _PIECE.findall(text):
        parts = len(_SAME_KIND.findall(piece))
        if (parts >= 4 and parts * 3 >= len(piece)) or (
            len(piece) >= 16 and parts > 1 and not piece.isalpha()
        ):
            return True
        if len(piece) >= 20 and len(set(piece)) >= 12 and (piece.isupper() or piece.islower()):
            return True
    return False


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def names_something_else(value: str) -> bool:
    """Whether it is a file, an address, a date, an amount or a product."""
    return bool(_SOMETHING_ELSE.fullmatch(value))


def is_remark(word: str, *, in_sentence: bool = False) -> bool:
    """Whether it is an ordinary word. In a sentence, an ending as in “expired” is enough."""
    word = word.lower()
    return word in _REMARKS or (in_sentence and bool(_REMARK_ENDING.fullmatch(word)))


def is_number(value: str) -> bool:
    return bool(re.fullmatch(r"[#*]?\d+(?:[ -]\d+)*[#*]?", value))


def is_mixed(value: str) -> bool:
    """Whether it mixes letters with digits or symbols, as no word of any language does."""
    core = value.rstrip("!?")
    has_signs = bool(re.search(r"[\d_!-&*+<-@^|~]", core))
    return len(value) >= 6 and any(map(str.isalpha, core)) and (has_signs or is_random(core))
