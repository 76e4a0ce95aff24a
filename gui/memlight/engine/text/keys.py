"""Strings that are shaped like keys and passwords. Nothing is ever sent anywhere to try one."""

import re
import string
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

_KEY_LETTERS = string.ascii_letters + string.digits + "_-+/="
_SHAPE = bytes(ord("x") if chr(byte) in _KEY_LETTERS else byte for byte in range(256))
# A line with none of these is not looked at, which is what makes years of notes quick.
_SIGNS = (b"x" * 20, b":xx")
_REST = re.compile(r"[\w+/=-]*(?:\.[\w+/=-]+)*", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.{20,8000}?)(?:-----END|\n\s*\n\s*\n|\Z)", re.S
)
# The scanner knows none of the model providers but OpenAI, and no labelled key in prose.
_OWN_RULES = (
    r"\b(?:sk|xai|pplx|tvly)-(?=[\w-]{0,200}\d)[\w-]{20}",
    r"\b(?:gsk|hf|github_pat)_(?=\w{0,200}[\dA-Z])\w{20}",
    r"\bAIza[\w-]{35}",
    r"(?i:api[ _-]?key|token|secret|password|bearer)[*`'\"]*(?: is)?[ :=*`'\"]{1,6}"
    r"((?=[\w+=-]{0,200}\d)(?=[\w+=-]{0,200}[A-Za-z])[\w+=-]{20})",
)
_MASK = "•" * 8


class Key(Struct, frozen=True):
    line: int
    text: str


@cache
def _rules() -> list[tuple[re.Pattern[str], int]]:
    """Each with the group that is the secret."""
    from detect_secrets.plugins.aws import AWSKeyDetector
    from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
    from detect_secrets.plugins.basic_auth import BasicAuthDetector
    from detect_secrets.plugins.discord import DiscordBotTokenDetector
    from detect_secrets.plugins.github_token import GitHubTokenDetector
    from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
    from detect_secrets.plugins.jwt import JwtTokenDetector
    from detect_secrets.plugins.mailchimp import MailchimpDetector
    from detect_secrets.plugins.openai import OpenAIDetector
    from detect_secrets.plugins.pypi_token import PypiTokenDetector
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.square_oauth import SquareOAuthDetector
    from detect_secrets.plugins.stripe import StripeDetector
    from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector
    from detect_secrets.plugins.twilio import TwilioKeyDetector

    labelled = (AWSKeyDetector, BasicAuthDetector)
    bare = (
        *(AzureStorageKeyDetector, DiscordBotTokenDetector, GitHubTokenDetector, GitLabTokenDetector),
        *(JwtTokenDetector, MailchimpDetector, OpenAIDetector, PypiTokenDetector, SendGridDetector),
        *(SlackDetector, SquareOAuthDetector, StripeDetector, TelegramBotTokenDetector, TwilioKeyDetector),
    )
    with_label = [*(rule for kind in labelled for rule in kind.denylist), *map(re.compile, _OWN_RULES)]
    return [(rule, rule.groups) for rule in with_label] + [
        (rule, 0) for kind in bare for rule in kind.denylist
    ]


def _in_line(line: str) -> set[str]:
    found = set()
    for rule, group in _rules():
        for match in rule.finditer(line):
            rest = _REST.match(line, match.end(group))
            found.add(match[group] + (rest[0] if rest else ""))
    return {key for key in found if not any(key != other and key in other for other in found)}


def find_keys(text: str) -> Iterator[Key]:
    shape = text.encode("ascii", "replace").translate(_SHAPE)
    if not any(sign in shape for sign in _SIGNS):
        return
    for number, (line, its_shape) in enumerate(zip(text.split("\n"), shape.split(b"\n"), strict=True), 1):
        if _SIGNS[0] in its_shape or ("://" in line and "@" in line):
            yield from (Key(number, key) for key in _in_line(line))
    for block in _PRIVATE_KEY.finditer(text):
        first = text.count("\n", 0, block.start(1)) + 1
        for number, line in enumerate(block[1].split("\n"), first):
            yield from (Key(number, part) for part in re.findall(r"[A-Za-z0-9+/=]{16,}", line))


def masked(text: str) -> str:
    """Every line keeps its number."""
    if not (keys := sorted(find_keys(text), key=lambda key: -len(key.text))):
        return text
    lines = text.split("\n")
    for key in keys:
        # The start of a long key names its maker, and gives nothing away.
        hidden = key.text[: 4 * (len(key.text) >= 20)] + _MASK
        lines[key.line - 1] = replaced(lines[key.line - 1], key.text, hidden)
    return "\n".join(lines)


def replaced(text: str, key: str, instead: str) -> str:
    """A short password may also be a word, so it counts only where an address holds it."""
    return text.replace(key, instead) if len(key) >= 12 else text.replace(f":{key}@", f":{instead}@")
