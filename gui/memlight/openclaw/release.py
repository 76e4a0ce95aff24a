"""What differs between releases of OpenClaw. An untested release is taken for a tested one near it."""

import re

from msgspec import Struct

TESTED = ((2026, 3, 24), (2026, 7, 1), (2026, 9, 6))


class Release(Struct, frozen=True):
    label: str
    number: tuple[int, ...]

    @property
    def tested(self) -> bool:
        return self.number in TESTED

    @property
    def early(self) -> bool:
        """As 2026.3: one index file per agent, no per-agent budgets, a cruder cut."""
        return self.number < (2026, 6)

    @property
    def current(self) -> bool:
        """As 2026.9: `agents.entries`, trust records, incognito sessions, private groups."""
        return self.number >= (2026, 8)


NEWEST = Release("2026.9.6", TESTED[-1])


def parse_release(label: object) -> Release | None:
    match = re.match(r"v?(\d{4})\.(\d{1,2})\.(\d{1,3})", label) if isinstance(label, str) else None
    return Release(str(label), tuple(map(int, match.groups()))) if match else None
