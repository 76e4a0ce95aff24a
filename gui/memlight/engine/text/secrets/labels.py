"""The words with which people announce a secret. All are in lower case."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache


class SecretKind(Enum):
    PASSWORD = auto()
    PHRASE = auto()  # may be several words
    PIN = auto()
    KEY = auto()  # the word has other meanings, so the value must speak for itself
    LOGIN = auto()  # a name, and then a password


_ALONE = r"(?<![a-zà-ÿ])"
_LOCKS = (
    "door|gate|alarm|garage|safe|lock|lockbox|box|padlock|keypad|entry|access|security|unlock|recovery|backup"
    "|tür|tor|tresor|zugangs|sicherheits|entsperr|digi"
)
_OF_LOCKS = (
    r"(?: (?:for|to|of|für|vom|de|du|del|la|le|the|die|das|den|front|back)){1,3} (?:[ld]['’])?"
    rf"(?:{_LOCKS}|alarme|alarma|alarmanlage|haustür|porte|portail|coffre|immeuble|puerta|portal|caja|acceso|candado)"
    r"| d['’](?:accès|entrée)| secret"
)
_NETWORKS = "wi-?fi|wlan|wpa2?|netzwerk"


def _after(words: str) -> str:
    """A pattern for what follows one of these words. Each needs a look-behind of its own."""
    spelled = (
        each for word in words.split("|") for each in {re.sub(r".\?", "", word), word.replace("?", "")}
    )
    return "(?:" + "|".join(f"(?<={word})|(?<={word}[ _-])" for word in sorted(spelled)) + ")"


# A label is tried only where its first letters stand, which plain searches find far faster than a pattern.
_LABELS: dict[str, tuple[tuple[SecretKind, str], ...]] = {
    "pass": (
        (SecretKind.PHRASE, r"pass[ -]?phrase"),
        (SecretKind.PASSWORD, r"(?<!1)pass(?:word|wort|wd|code|ord)|(?<=mot de )passe"),
        (SecretKind.PASSWORD, r"(?<=_)pass|(?<![a-z] )(?<![a-z])pass(?=[*\"']{0,2} ?[:=])"),
        (SecretKind.KEY, _ALONE + "pass"),
    ),
    "pw": ((SecretKind.PASSWORD, _ALONE + r"pwd?(?!=/)"),),
    "psk": ((SecretKind.PASSWORD, _ALONE + "psk"),),
    "mdp": ((SecretKind.PASSWORD, _ALONE + "mdp"),),
    "phrase": (
        (SecretKind.PHRASE, _after("seed|recovery|secret|backup|wiederherstellungs") + "phrase"),
        (SecretKind.PHRASE, r"phrase (?:secrète|de passe|de récupération)"),
    ),
    "frase ": ((SecretKind.PHRASE, r"frase (?:secreta|semilla|de (?:paso|contraseña|recuperación))"),),
    "contrase": ((SecretKind.PASSWORD, r"contrase[ñn]a"),),
    "clave": (
        (
            SecretKind.KEY,
            r"clave(?= (?:de (?:la )?)?api)|" + _after("palabra|punto|idea|fecha|factor|tema|dato") + "clave",
        ),
        (SecretKind.PASSWORD, _ALONE + "clave"),
    ),
    "schlüssel": ((SecretKind.PASSWORD, _after(_NETWORKS) + "schlüssel"), (SecretKind.KEY, "schlüssel")),
    "clé": ((SecretKind.PASSWORD, rf"clé (?:{_NETWORKS})"), (SecretKind.KEY, _ALONE + "clé")),
    "key": (
        (SecretKind.PASSWORD, _after(_NETWORKS) + "key|(?<=secret_)key(?= ?=)"),
        (SecretKind.KEY, "key"),
    ),
    "secret": ((SecretKind.PASSWORD, "(?<=_)secret(?= ?=)"), (SecretKind.KEY, "secret[oa]?")),
    "pin": ((SecretKind.PIN, _ALONE + r"pin(?:[ -]?(?:code|number|nummer))?"),),
    "code": (
        (SecretKind.PASSWORD, rf"{_after(_NETWORKS)}code|code (?:{_NETWORKS})"),
        (SecretKind.PIN, rf"{_after(_LOCKS)}code|code(?:{_OF_LOCKS})"),
    ),
    "código": ((SecretKind.PIN, rf"código(?:{_OF_LOCKS})"),),
    "combination": ((SecretKind.PIN, rf"{_after(_LOCKS)}combination|combination(?:{_OF_LOCKS})"),),
    "cv": ((SecretKind.PIN, _ALONE + "cv[vc]"),),
    "puk": ((SecretKind.PIN, _ALONE + "puk"),),
    "login": ((SecretKind.LOGIN, "login"),),
    "cred": ((SecretKind.LOGIN, "cred(?:ential|enciale)?s"),),
    "authorization": ((SecretKind.KEY, r"authorization: (?:basic|token)"),),
}
_WHOLE_WORDS = {
    SecretKind.PASSWORD: "kennwort senha wachtwoord hasło lösenord şifre пароль"
    " 密码 密碼 口令 パスワード 비밀번호 비번 암호",
    SecretKind.PHRASE: "mnemonic 助记词 パスフレーズ 合言葉",
    SecretKind.PIN: "geheimzahl пин 暗証番号 暗证号",
    SecretKind.KEY: "token bearer jeton ключ токен 密钥 秘钥 金鑰 令牌 "
    "キー トークン シークレット 키 토큰 시크릿",
    SecretKind.LOGIN: "zugangsdaten identifiants",
}
_LABELS |= {word: ((kind, word),) for kind, words in _WHOLE_WORDS.items() for word in words.split()}
_IN_ASCII = [start for start in _LABELS if start.isascii()]
# What stands above a list of secrets.
_LIST_LABELS = {
    word: kind
    for kind, words in {
        SecretKind.PASSWORD: "password|passwords|passcodes|passwort|passwörter|kennwörter"
        "|contraseñas|mots de passe|senhas|wachtwoorden|пароли|密码|密碼|パスワード|비밀번호",
        SecretKind.PIN: "pins|door codes|access codes|alarm codes|geheimzahlen|暗証番号",
        SecretKind.KEY: "keys|tokens|secrets|密钥",
        SecretKind.LOGIN: "logins|credentials|zugangsdaten|identifiants",
    }.items()
    for word in words.split("|")
}
# The rest of a variable's name belongs to the label, and any other letter makes it another word.
_END = r"(?:(?:_[a-z0-9]{1,20}){1,4}|\d)?(?![a-zà-ÿа-я])"


@cache
def _rules(start: str) -> list[tuple[SecretKind, re.Pattern[str]]]:
    end = _END if start[0] < "\u3000" else ""  # in the scripts of East Asia, words may have no gaps
    return [(kind, re.compile(f"(?:{rule}){end}")) for kind, rule in _LABELS[start]]


def labels_in(lowered: str) -> Iterator[tuple[SecretKind, int, int]]:
    """Yields each label's kind, start and end."""
    for start in filter(lowered.__contains__, _IN_ASCII if lowered.isascii() else _LABELS):
        at = -1
        while (at := lowered.find(start, at + 1)) >= 0:
            for kind, rule in _rules(start):
                if found := rule.match(lowered, at):
                    yield kind, at, found.end()
                    break


def list_labels_in(lowered: str) -> Iterator[tuple[SecretKind, int, int]]:
    """Yields the kind, start and end of each word such as “passwords”."""
    for word in filter(lowered.__contains__, _LIST_LABELS):
        for found in re.finditer(f"{word}(?![a-zà-ÿ])", lowered):
            start = found.start()
            # German joins words, as in "Gästepasswörter".
            if not re.match("[a-z]", lowered[start - 1 : start]) or "wörter" in word:
                yield _LIST_LABELS[word], start, found.end()
