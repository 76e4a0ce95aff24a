"""What a new chat gets of the startup files, for the owner's eyes. Not evidence: it holds text."""

from msgspec import Struct


class Share(Struct, frozen=True):
    """One startup file's part of the total budget, in characters as OpenClaw counts them."""

    name: str
    raw: int
    spent: int


class CutMap(Struct, frozen=True):
    text: str  # MEMORY.md; its lines end at "\n" and count from 1
    lost_lines: frozenset[int]  # wholly or partly missing from the prompt
    raw: int
    limit: int  # what MEMORY.md may use, after the earlier files took their part
    total: int
    shares: tuple[Share, ...]
