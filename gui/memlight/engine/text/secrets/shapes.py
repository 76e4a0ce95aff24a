"""Secrets that need no label: providers' keys, private keys, and passwords in addresses and commands."""

import re
import string
from collections.abc import Iterator
from functools import cache

from memlight.engine.text.secrets.values import Span, is_placeholder, is_random

_KEY_LETTERS = string.ascii_letters + string.digits + "_-+/="
_SHAPE = bytes(ord("x") if chr(byte) in _KEY_LETTERS else byte for byte in range(256))
# A line without this is not looked at, which is what makes years of notes quick.
_LONG_RUN = b"x" * 20
_RUN = re.compile(r"[\w+/=.:-]{20,}", re.ASCII)
# Some of the scanner's patterns take quadratic time, so they see only the start of a run.
_SCANNED = 400
_REST = re.compile(r"[\w+/=-]*(?:\.[\w+/=-]+)*", re.ASCII)
# The scanner takes a third of a second to load, which a check must not pay for a path, a link or a hash.
_FOR_SCANNER = re.compile(
    r"A[A-Z0-9]{19}|gh[a-z]_|(?<![a-z])gl[a-z]{2,5}-|GR1348941|eyJ|-us\d|pypi-|SG\.|xox|slack\.com"
    r"|sq0csp|k_live|\d{8}:|(?:AC|SK)[a-z0-9]{32}|[\w-]{23}\.[\w-]{6}\."
)
# The scanner knows none of the model providers but OpenAI.
_PREFIXED = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|xai|pplx|tvly|xox[abeprs]|xapp|GOCSPX)-|AIza|ya29\.|AGE-SECRET-KEY-|tskey-"
    r"|(?:gsk|hf|github_pat|r8|npm|ntn|whsec|shpat|lin_api|dop_v1|sk_test|sk)_)([\w-]{20,})",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----")
_PRIVATE_KEY_END = re.compile(r"-----(?:END|BEGIN)|\n[ \t\r]*\n[ \t\r]*\n")
_LONGEST_PRIVATE_KEY = 8000
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{16,}")
# A diff or a match may show the middle of a private key without its first line.
_PRIVATE_KEY_LINE = re.compile(r"[-+ ]?((?=.*[A-Z])(?=.*[a-z])(?:[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70}))\r?")
# Each with a sign without which it is not tried.
_PASSWORDS = (
    ("@", re.compile(r"://[^\s:/@]{0,64}:(?!\d{1,5}[/?,)])((?:(?!://)\S){1,128})@[\w\[]")),
    ("curl ", re.compile(r"curl [^\n]{0,200}?(?:-u|--user) ['\"]?[^\s:]{1,64}:([^\s'\"`]{4,128})")),
    ("sshpass ", re.compile(r"sshpass -p ?['\"]?([^\s'\"`]{4,128})")),
    ("mysql", re.compile(r"mysql[^\n]{0,100}? -p['\"]?([^\s'\"`]{4,128})")),
)


@cache
def _scanner_rules() -> list[re.Pattern[str]]:
    from detect_secrets.plugins.aws import AWSKeyDetector
    from detect_secrets.plugins.discord import DiscordBotTokenDetector
    from detect_secrets.plugins.github_token import GitHubTokenDetector
    from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
    from detect_secrets.plugins.jwt import JwtTokenDetector
    from detect_secrets.plugins.mailchimp import MailchimpDetector
    from detect_secrets.plugins.pypi_token import PypiTokenDetector
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.square_oauth import SquareOAuthDetector
    from detect_secrets.plugins.stripe import StripeDetector
    from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector
    from detect_secrets.plugins.twilio import TwilioKeyDetector

    kinds = (
        *(AWSKeyDetector, DiscordBotTokenDetector, GitHubTokenDetector, GitLabTokenDetector),
        *(JwtTokenDetector, MailchimpDetector, PypiTokenDetector, SendGridDetector, SlackDetector),
        *(SquareOAuthDetector, StripeDetector, TelegramBotTokenDetector, TwilioKeyDetector),
    )
    return [rule for kind in kinds for rule in kind.denylist]


def _in_run(run: str) -> Iterator[Span]:
    found = [match.span() for match in _PREFIXED.finditer(run) if is_random(match[1])]
    start = run[:_SCANNED]
    if _FOR_SCANNER.search(start):
        found += [match.span() for rule in _scanner_rules() for match in rule.finditer(start)]
    done = 0
    for first, last in sorted(found):
        if first >= done and (rest := _REST.match(run, last)):
            done = rest.end()
            yield first, done


def keys_in(text: str) -> Iterator[Span]:
    """Finds the keys that begin with their maker's prefix."""
    for start, line in _long_lines(text):
        for run in _RUN.finditer(line):
            at = start + run.start()
            yield from ((at + first, at + last) for first, last in _in_run(run[0]))


def _long_lines(text: str) -> Iterator[tuple[int, str]]:
    shape, end = text.encode("ascii", "replace").translate(_SHAPE) + b"\n", 0
    while (at := shape.find(_LONG_RUN, end)) >= 0:
        start, end = shape.rfind(b"\n", 0, at) + 1, shape.find(b"\n", at)
        yield start, text[start:end]


def others_in(text: str) -> Iterator[Span]:
    for begin in _PRIVATE_KEY.finditer(text):
        limit = begin.end() + _LONGEST_PRIVATE_KEY
        end = _PRIVATE_KEY_END.search(text, begin.end(), limit)
        yield from (
            part.span() for part in _BASE64.finditer(text, begin.end(), end.start() if end else limit)
        )
    for start, line in _long_lines(text):
        if len(line) <= 72 and (body := _PRIVATE_KEY_LINE.fullmatch(line)) and is_random(body[1]):
            yield start + body.start(1), start + body.end(1)
    for sign, rule in _PASSWORDS:
        if sign in text:
            yield from (match.span(1) for match in rule.finditer(text) if not is_placeholder(match[1]))
