"""The result of a recall test: how many sampled passages of each age a search gave back."""

from collections.abc import Iterable

from msgspec import Struct

from memlight.model.language import _

# The age in days at which each group begins. The first is "recent", and all others are "older".
AGES = {0: _("This month"), 31: _("1 to 3 months"), 91: _("3 to 12 months"), 366: _("Over a year")}
# With fewer older passages than this, chance would decide the light.
FEWEST_TO_JUDGE = 8
_FADED_BELOW = 1 / 3


class Tally(Struct, frozen=True):
    tried: int = 0
    returned: int = 0
    age: int = 0  # a key of `AGES`


def _total(tallies: Iterable[Tally]) -> Tally:
    each = list(tallies)
    return Tally(sum(one.tried for one in each), sum(one.returned for one in each))


class Recall(Struct, frozen=True):
    by_age: tuple[Tally, ...]

    @property
    def recent(self) -> Tally:
        return _total(each for each in self.by_age if not each.age)

    @property
    def older(self) -> Tally:
        return _total(each for each in self.by_age if each.age)

    @property
    def has_faded(self) -> bool | None:
        """Whether the older passages, or those of any one age, hardly come back. None if they are too few."""
        older = (self.older, *(each for each in self.by_age if each.age))
        verdicts = [x.returned < _FADED_BELOW * x.tried for x in older if x.tried >= FEWEST_TO_JUDGE]
        return any(verdicts) if verdicts else None

    def sentence(self, agent: str) -> str:
        if self.has_faded is None:
            return _(
                "{agent} has too few notes from over a month ago to tell whether they fade.", agent=agent
            )
        message = _("Of {tried} things that {agent} noted over a month ago, a search brings back {returned}.")
        return message.format(agent=agent, tried=self.older.tried, returned=self.older.returned)
