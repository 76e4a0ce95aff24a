import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.model import clock

ZONES = ("America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "Australia/Lord_Howe")


@pytest.fixture(params=ZONES)
def zone(request):
    """The owner's zone, told to an engine whose own is another."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        clock.use_offsets(clock.local_offsets())
    time.tzset()
    yield ZoneInfo(request.param)
    clock.use_offsets(())


@given(st.integers(0, 5 * 365 * 24 * 60))
def test_a_time_is_the_owners_in_summer_and_in_winter(zone, minutes):
    at = datetime.now(UTC) - timedelta(minutes=minutes)
    theirs = at.astimezone(zone)
    assert clock.owner_time(at).isoformat() == theirs.isoformat()
    assert clock.owner_day(at.timestamp()) == theirs.date()
