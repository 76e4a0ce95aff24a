"""The owner's clock. An engine on another machine is told it, as it may stand in another time zone."""

import time
from bisect import bisect
from datetime import UTC, date, datetime, timedelta, timezone

# From each of these Unix times on, the clock is that many seconds ahead of UTC.
Offsets = tuple[tuple[int, int], ...]
_WEEK = 7 * 24 * 3600
_WEEKS_BACK, _WEEKS_AHEAD = 520, 52
_told: list[tuple[int, int]] = []


def _offset_at(moment: int) -> int:
    return time.localtime(moment).tm_gmtoff


def local_offsets() -> Offsets:
    """This computer's zone in a form that needs no zone database, which many containers lack."""
    start = int(time.time()) - _WEEKS_BACK * _WEEK
    offsets = [(0, _offset_at(start))]
    for week in range(start, start + (_WEEKS_BACK + _WEEKS_AHEAD) * _WEEK, _WEEK):
        if _offset_at(week + _WEEK) != offsets[-1][1]:
            seconds = range(week, week + _WEEK + 1)
            change = seconds[bisect(seconds, False, key=lambda at: _offset_at(at) != offsets[-1][1])]
            offsets.append((change, _offset_at(change)))
    return tuple(offsets)


def use_offsets(offsets: Offsets) -> None:
    _told[:] = offsets


def owner_time(at: datetime) -> datetime:
    if not _told:
        return at.astimezone()
    _since, offset = _told[max(bisect(_told, at.timestamp(), key=lambda each: each[0]) - 1, 0)]
    return at.astimezone(timezone(timedelta(seconds=offset)))


def owner_day(moment: float | None = None) -> date:
    """The owner's date at a Unix time, or now."""
    return owner_time(datetime.fromtimestamp(time.time() if moment is None else moment, UTC)).date()


def end_of_day(day: date) -> float:
    last = datetime.combine(day, datetime.max.time())
    return last.replace(tzinfo=owner_time(last.replace(tzinfo=UTC)).tzinfo).timestamp()
