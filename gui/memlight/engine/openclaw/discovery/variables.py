"""Files of variables. OpenClaw, systemd and the shell each read theirs by rules of their own."""

import re
from pathlib import Path

from memlight.files.paths import small_text

_GAP = r"[^\S\n]"
_QUOTED = "|".join(rf"{mark}(?:\\{mark}|[^{mark}])*{mark}" for mark in "'\"`")
# A quoted value may run over several lines. It counts as one only if nothing but a comment follows it.
_DOTENV = re.compile(
    rf"^(?:{_GAP}|\ufeff)*+(?:export{_GAP}+)?(?P<name>[\w.-]++)(?:\s*+=|:\s)"
    rf"(?:\s*+(?P<quoted>{_QUOTED})(?={_GAP}*+(?:#|$))|(?P<bare>[^#\n]*))",
    re.M | re.A,
)
_PIECE = r"""'[^']*'|"(?:\\.|[^"\\])*+"|\\."""
_SYSTEMD = re.compile(rf"^[ \t]*+(\w+)[ \t]*=[ \t]*((?:{_PIECE})*+)((?:\\.|[^\n\\])*+)", re.M | re.S | re.A)
_SHELL = re.compile(rf"""^[ \t]*+(?:export[ \t]+)?(\w+)=((?:{_PIECE}|[^\s;'"\\])*+)""", re.M | re.S | re.A)


def lines_of(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", small_text(path))


def parse_dotenv(text: str) -> dict[str, str]:
    """Parses a .env file. Nothing is expanded, except a double-quoted line break."""
    found = {}
    for entry in _DOTENV.finditer(text):
        value = (entry["quoted"] or entry["bare"]).strip()
        mark = value[:1]
        if len(value) > 1 and mark in "'\"`" and value.endswith(mark):
            value = value[1:-1]
        if mark == '"':
            value = value.replace(r"\n", "\n").replace(r"\r", "\r")
        if entry["name"].isidentifier():
            # A variable ends at a NUL.
            found[entry["name"]] = value.partition("\0")[0]
    return found


def read_env_file(path: Path) -> dict[str, str]:
    return parse_dotenv(lines_of(path))


def _unquoted(word: str) -> str:
    def plain(piece: re.Match[str]) -> str:
        if piece[0][0] == "'":
            return piece[0][1:-1]
        if piece[0][0] == '"':
            return re.sub(r'\\(?:\n|([\\"`$]))', r"\1", piece[0][1:-1])
        return piece[0][1:].strip("\n")

    return re.sub(_PIECE, plain, word, flags=re.S)


def read_systemd_file(path: Path) -> dict[str, str]:
    """Parses an EnvironmentFile, where quotes count only at the start of a value."""
    return {
        name: _unquoted(quoted) + re.sub(r"\\(?:\n|(.))", r"\1", rest.rstrip())
        for name, quoted, rest in _SYSTEMD.findall(lines_of(path))
    }


def read_shell_file(path: Path) -> dict[str, str]:
    """Parses a shell's assignments. What only a shell could work out stays `${NAME}`."""
    found = {}
    for name, word in _SHELL.findall(lines_of(path)):
        live = re.sub(r"""'[^']*'|\\.|"((?:\\.|[^"\\])*+)\"""", r"\1", word, flags=re.S)
        computed = re.search(r"(?<!\\)[$`]", live)
        found[name] = f"${{{name}}}" if computed else _unquoted(word)
    return found
