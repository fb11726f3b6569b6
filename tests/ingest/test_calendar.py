"""The look at a file's calendar: what it finds, and that honest files give it nothing to stop on."""

from datetime import date

import numpy as np
import pytest

from doubleread.ingest.check.calendar import look_at_calendar

TODAY = date(2025, 6, 10)


def days(*texts):
    return np.array(texts, "datetime64[D]").astype(float)


def spread(size, first="2018-01-01", last="2021-01-01", seed=0):
    return np.random.default_rng(seed).integers(*days(first, last), size).astype(float)


def found(*parts):
    return [(each.kind, each.months, each.rows) for each in look_at_calendar(np.concatenate(parts), TODAY)]


@pytest.mark.parametrize(
    ("added", "finding"),
    [
        (["2052-03-01"], ("future", "2052-03", 1)),
        (["2009-05-05", "2009-08-01"], ("stray", "2009-05 to 2009-08", 2)),
        (["1970-01-01"] * 2000, ("stray", "1970-01", 2000)),
        (["2019-01-01"] * 60, ("pile", "2019-01", pytest.approx(60, abs=5))),
    ],
)
def test_dates_that_cannot_be_meant_are_found(added, finding):
    assert found(spread(900), days(*added), [np.nan]) == [finding]


def test_months_in_which_a_programme_closed_are_no_finding():
    assert found(spread(900, last="2020-04-01"), spread(200, "2020-07-01")) == []


def test_this_month_and_this_year_are_not_the_future():
    assert found(days(*(f"2025-0{month}-15" for month in range(1, 7)))) == []
    assert found(days("2019-07-01", "2022-07-01", "2025-07-01")) == []
    assert found(days()) == found([np.nan]) == []
