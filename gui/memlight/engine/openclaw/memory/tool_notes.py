"""TOOLS.md, which OpenClaw once loaded at startup and now passes over."""

import zlib

TOOL_NOTES = "TOOLS.md"
# The CRC-32 of each line of the templates that earlier releases wrote.
_TEMPLATE_LINES = """
    027e7544 05bcf9e5 0f20dc32 0f521c9e 178d62be 1da0ede7 1e20d8e4 24892310 2842cff4 2b9c2d48
    2d645956 303a36c0 35a04aef 376c9ae7 3dd50919 416f8168 433926d1 44be7f57 454bf58a 4903d1b0
    5502eb7b 5facfeaa 64944deb 6bc543c5 6e289cd8 71039274 715a3bdd 796f7e72 7d92ff75 82652321
    83526f7f 86642225 8b60ccb6 9706839b 9ec614d0 9fd918cd a678a1b3 a67db0ad aa210a3b ab17fd51
    b02f1b30 b5e67230 c10a0621 c1bf70fb c1f5cdd5 c35021db c4845540 c64ffdf4 c94872fb ec40c995
"""


def has_own_words(text: str) -> bool:
    lines = filter(None, (line.strip("\ufeff \t") for line in text.splitlines()))
    return any(f"{zlib.crc32(line.encode()):08x}" not in _TEMPLATE_LINES for line in lines)
