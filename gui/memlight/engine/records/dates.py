"""Dates as people spell them. A spelling that can mean two days gives both; nothing is guessed."""

import re
import unicodedata
from datetime import date

# English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTHS = (
    "january januar janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mars marzo marco maart mrz",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_WEEKDAY = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_FILLER = r"\b(?:on|the|of|at|until|through|end|day|de|del|le|am|den)\b"
_ZONE = r"(?:z|utc|[a-z]{1,3}t\b)?(?:[+-][\d:]+)?"
_TIME = r"(?:t|\b)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]\.?m\.?)?\s*" + _ZONE


def read_date(text: str) -> tuple[date, ...]:
    """Every day that the whole text can mean, day-first before month-first."""
    plain = unicodedata.normalize("NFKD", re.sub("[年月日년월일]", " ", text)).casefold()
    plain = "".join(char for char in plain if not unicodedata.combining(char))
    plain = re.sub(rf"{_TIME}|{_WEEKDAY}|{_FILLER}|(?<=\d)(?:st|nd|rd|th|er)\b", " ", plain)
    parts: list[str] = re.findall(r"\d+|[^\W\d_]+", plain)
    if len(parts) == 1 and re.fullmatch(r"\d{8}", parts[0]):
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return ()
    first, second, third = parts
    if first.isdecimal() and len(first) == 4:
        orders = [(first, second, third)]
    else:
        orders = [(third, second, first), (third, first, second)]
    return tuple(dict.fromkeys(day for order in orders if (day := _day(*order))))


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4):
        return None
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), _month(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if found.year >= 1900 else None


def _month(word: str) -> int:
    if word.isdecimal():
        return int(word)
    months = [
        number
        for number, names in enumerate(_MONTHS, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    return months[0] if len(months) == 1 else 0
