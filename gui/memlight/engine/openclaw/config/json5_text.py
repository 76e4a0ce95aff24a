"""Changes one value in JSON5 text and keeps every other byte. Parsing proper is left to pyjson5."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyjson5

from memlight.engine.openclaw.config.loader import Key, Keys

_TOKEN = re.compile(
    r"""(?P<skip>[\s\ufeff]+|//[^\n\r\u2028\u2029]*|/\*.*?\*/)
    |"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\]:,]|[^\s\ufeff{}\[\]:,/]+""",
    re.S | re.X,
)


class _Node:
    """A value's place in the text. As a member, it begins at its key and may be followed by a comma."""

    def __init__(self, first: re.Match[str], tokens: Iterator[re.Match[str]]) -> None:
        self.start, self.end = first.span()
        self.member_start = self.start
        self.comma: int | None = None
        self.key: Key = ""
        self.bare_key = False
        self.opener = first[0]
        self.members: list[_Node] = []
        if self.opener not in ("{", "["):
            return
        while (token := next(tokens))[0] not in ("}", "]"):
            if token[0] == ",":
                self.members[-1].comma = token.start()
            elif self.opener == "[":
                self.members.append(_Node(token, tokens))
                self.members[-1].key = len(self.members) - 1
            else:
                next(tokens)
                member = _Node(next(tokens), tokens)
                member.key = next(iter(pyjson5.decode(f"{{{token[0]}:0}}")))
                member.member_start, member.bare_key = token.start(), token[0][0] not in "'\""
                self.members.append(member)
        self.end = token.end()

    def member(self, key: Key) -> "_Node | None":
        # Of two equal keys, the last counts.
        return next((member for member in reversed(self.members) if member.key == key), None)


def _descend(text: str, keys: Keys) -> tuple[_Node, Keys]:
    """The deepest node on the way, and the keys that are left."""
    tokens = (token for token in _TOKEN.finditer(text) if not token["skip"])
    node = _Node(next(tokens), tokens)
    while keys and (member := node.member(keys[0])):
        node, keys = member, keys[1:]
    return node, keys


def _nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def set_value(text: str, keys: Keys, value: Any) -> str:
    """Sets a value in the text. An index one past the end of a list appends to it."""
    node, rest = _descend(text, keys)
    if not rest or node.opener != ("[" if isinstance(rest[0], int) else "{"):
        return text[: node.start] + _written(_nested(rest, value)) + text[node.end :]

    last = node.members[-1] if node.members else None
    entry = _written(_nested(rest[1:], value))
    if isinstance(rest[0], str):
        bare = last and last.bare_key and re.fullmatch(r"[A-Za-z_]\w*", rest[0], re.A)
        entry = f"{rest[0] if bare else _written(rest[0])}: {entry}"
    if last is None:
        return text[: node.start + 1] + entry + text[node.start + 1 :]

    after = last.end if last.comma is None else last.comma + 1
    comma_before, comma_after = (",", "") if last.comma is None else ("", ",")
    indent = text[_line_start(text, last.member_start) : last.member_start]
    # A comment at the end of the last member's line stays with that member.
    line_end = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=(\r?\n))").match(text, after)
    if line_end and not indent.strip():
        added = line_end[0] + line_end[1] + indent + entry + comma_after
        return text[:after] + comma_before + added + text[line_end.end() :]
    return f"{text[:after]}{comma_before} {entry}{comma_after}{text[after:]}"


def remove_value(text: str, keys: Keys) -> str:
    parent, rest = _descend(text, keys[:-1])
    node = None if rest else parent.member(keys[-1])
    if node is None:
        return text
    start, end = node.member_start, node.end
    position = parent.members.index(node)
    # The last member takes the comma before it along, so that strict JSON stays strict.
    comma = parent.members[position - 1].comma if node.comma is None and position else node.comma
    if comma is not None:
        text = text[:comma] + text[comma + 1 :]
        start, end = (start - 1, end - 1) if comma < start else (start, end)
    line_start = _line_start(text, start)
    line_end = re.compile(r"[ \t]*\r?\n").match(text, end)
    if line_end and not text[line_start:start].strip(" \t"):
        start, end = line_start, line_end.end()
    text = text[:start] + text[end:]
    # A key that was written twice would come back with its earlier value.
    return remove_value(text, keys) if isinstance(keys[-1], str) else text
