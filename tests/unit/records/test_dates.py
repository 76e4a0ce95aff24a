from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.records.dates import read_date


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2027-03-31",
            "2027/3/31",
            "20270331",
            "31.03.2027",
            "3/31/27",
            "31-Mar-27",
            "２０２７年３月３１日",
        ),
        *("March 31st, 2027", "Wed, the 31st of March 2027", "31. März 2027", "31 de marzo de 2027"),
        *("2027-03-31T23:59:00Z", "2027-03-31T00:00:00+01:00", "3/31/2027 5:00 PM", "31 mars 2027."),
    ],
)
def test_spellings(text):
    assert read_date(text) == (date(2027, 3, 31),)


def test_an_ambiguous_date_gives_both_days():
    assert read_date("03/04/2027") == (date(2027, 4, 3), date(2027, 3, 4))
    assert read_date("04/04/2027") == (date(2027, 4, 4),)


@pytest.mark.parametrize("text", ["", "soon", "March 2027", "31 March", "2027-02-30", "46477", "1 jui 2027"])
def test_nothing_is_guessed(text):
    assert read_date(text) == ()


@given(
    st.dates(date(1900, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%A %d %B %Y", "%b %d, %Y"]),
)
def test_the_day_that_was_meant_is_among_the_readings(day, form):
    assert day in read_date(day.strftime(form))
