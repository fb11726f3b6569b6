"""Columns of dates, as days since 1970. The time of day and its zone are ignored; a missing date is NaN."""

import re
from collections.abc import Collection
from datetime import date
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.config.source import DateOrder
from doubleread.ingest.parse.cells import distinct
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key

_TIME = r"(?i)(?:T|,?\s+|:)\d{1,2}:\d\d.*$"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
# A spreadsheet's day numbers for 1990 to 2059. Stata and SAS count from 1960, so theirs stay below these.
_SPREADSHEET_DAYS = range(32_874, 58_440)
_YEARS = range(1950, 2100)


def _parts(text: str, order: DateOrder) -> tuple[str, str, str] | None:
    """Year, month and day as they are written. `order` decides only what the spelling leaves open."""
    if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", text) and text[4:6] <= "12":
        return text[:4], text[4:6], text[6:]
    words = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if re.fullmatch(r"\d{8}", text):
        words = [text[:2], text[2:4], text[4:]] if order != "year_first" else []
    if len(words) != 3:
        return None
    first, second, third = words
    if len(first) == 4 and first.isdecimal():
        return first, second, third
    if first.isalpha():
        return third, first, second
    if order == "year_first" and len(third) < 4:
        return None if second.isalpha() else (first, second, third)
    if second.isalpha() or order == "day_first":
        return third, second, first
    return (third, first, second) if order == "month_first" else None


def _day(text: str, order: DateOrder) -> float:
    if (serial := re.fullmatch(r"(\d{5})([.,]\d+)?", text)) and int(serial[1]) in _SPREADSHEET_DAYS:
        return int(serial[1]) + _SPREADSHEET_EPOCH - _EPOCH
    year, month, day = _parts(text, order) or ("", "", "")
    try:
        full_year = int(year) + (0 if len(year) != 2 else 1900 if int(year) >= 70 else 2000)
        found = date(full_year, _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month), int(day))
    except (ValueError, OverflowError):
        return np.nan
    return found.toordinal() - _EPOCH if found.year in _YEARS else np.nan


def dates(sheet: Sheet, header: str, stated: DateOrder | None, missing: Collection[str]) -> np.ndarray:
    """Unless the order is `stated`, it is the one that makes most values dates; a tie that matters is a problem."""
    with_times, rows = distinct(sheet.columns[header])
    values, places = distinct(pa.chunked_array([pc.replace_substring_regex(with_times, _TIME, "")]))
    places = places[rows]
    if len(values) > 100 * 366:
        sheet.report(header, np.ones(len(places), bool), "too many different values for dates. Map another column.")
        return np.full(len(places), np.nan, np.float32)
    texts = [code_key(value) for value in values.to_pylist()]
    marks = MISSING_MARKS | set(map(code_key, missing))
    blank = np.array([text in marks for text in texts], bool)
    readings = {
        order: np.where(blank, np.nan, [_day(text, order) for text in texts]).astype(np.float32)
        for order in ([stated] if stated else get_args(DateOrder))
    }
    failures = {order: np.isnan(days).sum() for order, days in readings.items()}
    best, *rivals = (order for order in readings if failures[order] == min(failures.values()))
    days = readings[best]
    rivals = [order for order in rivals if not np.array_equal(readings[order], days, equal_nan=True)]
    if rivals:
        open_to_doubt = ~blank & (readings[rivals[0]] != days)
        text = f"the dates can be read in more than one way. Set `date_order` to {' or '.join([best, *rivals])}."
        sheet.report(header, open_to_doubt[places], text)
    else:
        sheet.report(
            header,
            (np.isnan(days) & ~blank)[places],
            f"not a date{f' in the order {stated}' if stated else ''}. Write it as in 2019-06-27, or if it stands for "
            f"no date, list it as in `missing: {{{header}: [VALUE]}}`.",
        )
    return days[places]
