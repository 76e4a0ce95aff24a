"""TOOLS.md, which OpenClaw once loaded at startup and now passes over."""

import re
import zlib
from collections.abc import Mapping

from memlight.engine.openclaw.disk import RootFile

TOOL_NOTES, HEARTBEAT = "TOOLS.md", "HEARTBEAT.md"
# The CRC-32 of the words of each line in the templates that earlier releases wrote.
_TEMPLATE_LINES = """
    0108d5f9 02730a1e 06c5580b 06c6a106 09e0cfe2 1f43284d 271daab2 2963ff75 32d78d56 3359b1b3
    35ef7ab2 3b3dca67 3efb373b 4571bc9a 4db675ea 52669a45 5b270987 5c11b21e 63700b25 7213594e
    73286278 74ed5635 782a8ece 7aed534d 7d1f1b52 7f12b522 82a6cf13 8b653b18 96be88e3 9ed6dd65
    a1784158 a334f6ef a4e21ef6 a567d048 a61cd225 a79a40b4 adeb030f afea490c b0aa8560 b841c760
    beb830e9 cbab7c71 db306317 dc83084c ede2bea1 f0a1e128 f1148236 fa7f4c02
"""


def has_own_words(text: str) -> bool:
    lines = filter(None, (" ".join(re.findall(r"\w+", line)) for line in text.splitlines()))
    return any(f"{zlib.crc32(line.encode()):08x}" not in _TEMPLATE_LINES for line in lines)


def merged_into_rules(rules: str, notes: str) -> str:
    """AGENTS.md as `openclaw doctor --fix` leaves it: with TOOLS.md at the end of its tools section."""
    moved = f"\n### Local notes (migrated from {TOOL_NOTES})\n\n{notes}\n"
    section = re.search(r"(?ms)^## Tools\s*$.*?(?=^##? |\Z)", rules)
    if not section:
        return f"{rules}\n## Tools\n{moved}"
    return rules[: section.end()] + moved + rules[section.end() :]


def memory_sizes(files: Mapping[str, RootFile]) -> dict[str, int]:
    """The characters of each startup file that an update should keep. It removes the others."""
    kept = {name: file.text for name, file in files.items() if name not in (HEARTBEAT, "BOOTSTRAP.md")}
    return {name: len(text) for name, text in kept.items() if name != TOOL_NOTES or has_own_words(text)}
