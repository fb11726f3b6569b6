"""Columns of dates, as days since 1970. The time of day and its zone are ignored; a missing date is NaN.

A month stands for its 15th, and in a column of years each stands for its 1 July.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.config.source import DateOrder
from doubleread.ingest.parse.cells import distinct, or_missing
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key

_TIME = r"(?i)(?:T|,?\s+|:)\d{1,2}:\d\d.*$"
# A date's numbers and the first letters of its month, without the "th" of "27th".
_WORDS = r"\d+|(?<![a-z])[a-z]{3}"
_ANY_ORDER = ("%Y %m %d", "%Y%m%d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%b %d %y")
_FORMATS: dict[DateOrder, tuple[str, ...]] = {
    "day_first": (*_ANY_ORDER, "%d %b %y", "%d %m %Y", "%d %m %y", "%d%m%Y"),
    "month_first": (*_ANY_ORDER, "%d %b %y", "%m %d %Y", "%m %d %y", "%m%d%Y"),
    "year_first": (*_ANY_ORDER, "%y %m %d"),
}
# A spreadsheet's day numbers for 1970, 1990 and 2059. Stata and SAS count from 1960, so theirs stay below 1990's.
_SPREADSHEET_EPOCH, _SPREADSHEET_DAYS = 25_569, (32_874, 58_439)

# The ways to write a month with no day, or with 00 or 99 for it.
_MONTHS = {
    r"^(\d{4})[-/m](\d\d?)(?:[-/](?:00|99))?$": r"\1-\2-15",
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])(?:00|99)?$": r"\1-\2-15",
    r"^(?:(?:00|99)[-/.])?(\d\d?)[-/.](\d{4})$": r"\2-\1-15",
}
# The times in UTC at which a day starts further east. Noon is left out, since it often stands for an unknown time.
# Where no zone is written, only the late evening is such a sign.
_BEFORE_TIME = r"(?i)(?:T|\s|\d{4}:)"
_MIDNIGHT_IN_UTC = _BEFORE_TIME + r"(?:(?:1[13-9]|2\d):[03]0[:.0]*\s?(?:Z|UTC|GMT|\+00:?0*)|2\d:00[:.0]*)\s*$"
_MOST_MIDNIGHTS = 4  # different times of day, for summer and winter in two zones
_FEWEST_MONTHS = 6


def _known(days: np.ndarray) -> pd.DatetimeIndex:
    return pd.to_datetime(pd.unique(days), unit="D").dropna()


def only_years(days: np.ndarray) -> bool:
    known = _known(days)
    return len(known) > 0 and bool(((known.month == 7) & (known.day == 1)).all())


def only_months(days: np.ndarray) -> bool:
    """Also true where a registry hides the day by giving every date the same."""
    known = _known(days)
    return len(known) >= _FEWEST_MONTHS and known.day.nunique() == 1


def _days(texts: pd.Series, order: DateOrder) -> np.ndarray:
    serial = texts.str.extract(r"^([0-9]{5})(?:[.,]\d+)?$", expand=False).astype(float)
    days = serial.where(serial.between(*_SPREADSHEET_DAYS)) - _SPREADSHEET_EPOCH
    words = texts.str.findall(_WORDS).map(" ".join).mask(texts.str.fullmatch(r"\d{1,7}|\D*"))
    for form in _FORMATS[order]:
        if (left := words[days.isna()].dropna()).empty:
            break
        found = pd.to_datetime(left, format=form, errors="coerce")
        days = days.fillna((found[found.dt.year.between(1950, 2099)] - pd.Timestamp(0)).dt.days)
    return days.to_numpy(np.float32)


def _midnights_in_utc(with_times: pa.Array) -> np.ndarray:
    """Which values seem to be a local midnight, written as the evening before. Real times of day vary far more."""
    suspect = pc.match_substring_regex(with_times, _MIDNIGHT_IN_UTC).to_numpy(False)
    if not suspect.any():
        return suspect
    times = pc.extract_regex(with_times, _BEFORE_TIME + r"(?P<time>\d\d?:\d\d)").drop_null().field("time")
    return suspect & (len(times.unique()) <= _MOST_MIDNIGHTS)


def dates(sheet: Sheet, header: str, stated: DateOrder | None, missing: Collection[str]) -> np.ndarray:
    """Unless the order is `stated`, it is the one that makes most values dates; a tie that matters is a problem."""
    with_times, rows = distinct(sheet.columns[header])
    values, places = distinct(pa.chunked_array([pc.replace_substring_regex(with_times, _TIME, "")]))
    places = places[rows]
    text = "the times look like local midnights in UTC, so each date is a day early. Export local dates, with no time."
    sheet.report(header, _midnights_in_utc(with_times)[rows], text)
    if len(values) > 100 * 366:
        sheet.report(header, True, "too many different values for dates. Map another column.")
        return np.full(len(places), np.nan, np.float32)
    texts = pd.Series(map(code_key, values.to_pylist()), dtype="str")
    blank = texts.isin([*MISSING_MARKS, *map(code_key, missing)]).to_numpy()
    texts = texts.mask(blank, "")
    if texts[~blank].str.fullmatch(r"\d{4}").all():
        texts = texts.mask(~blank, texts + "-07-01")
    for month, middle in _MONTHS.items():
        texts = texts.str.replace(month, middle, regex=True)
    # Dates that start with a whole year read alike in every order.
    orders = list(_FORMATS)[: 1 if texts[~blank].str.match(r"\d{4}\D").all() else None]
    readings = {order: _days(texts, order) for order in ([stated] if stated else orders)}
    failures = {order: np.isnan(days).sum() for order, days in readings.items()}
    best, *rivals = (order for order in readings if failures[order] == min(failures.values()))
    days = readings[best]
    rivals = [order for order in rivals if not np.array_equal(readings[order], days, equal_nan=True)]
    if rivals:
        open_to_doubt = ~blank & (readings[rivals[0]] != days)
        choices = " or ".join(f"`date_order: {order}`" for order in (best, *rivals))
        text = f"the dates can be read in more than one way. Set {choices}."
        sheet.report(header, open_to_doubt[places], text)
    else:
        text = f"not a date{f' in the order {stated}' if stated else ''}, as 2019-06-27 is. {or_missing(header)}"
        sheet.report(header, (np.isnan(days) & ~blank)[places], text)
    return days[places]


def days_as_text(days: np.ndarray) -> pa.ChunkedArray:
    """Dates as a part of a key, alike however each file wrote them."""
    whole = pa.array(np.nan_to_num(days).astype(np.int32), mask=np.isnan(days))
    return pa.chunked_array([whole.cast(pa.date32()).cast(pa.string()).fill_null("")])
