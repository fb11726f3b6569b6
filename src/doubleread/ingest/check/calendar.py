"""One look at the calendar of any dated file: dates that cannot be meant, and months that lack their rows.

Dates are days since 1970, and NaN where missing. This module only finds; its callers decide what stops a run.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from scipy.special import bdtr

from doubleread.ingest.parse.dates import only_months, only_years

_YEAR = 366
# Dates so many days from the rest are strays if they are few. One date by itself is a stray however many rows it has.
_APART, _FEW, _FAR_APART = 2 * _YEAR, 0.02, 10 * _YEAR
# A pile has at least so many rows, this share of all, and so many times the rows of the fourth busiest date.
_PILE_ROWS, _PILE_SHARE, _PILE_TIMES, _FEWEST_DATES = 10, 0.02, 5, 12
# Months fall short if they have under this share of the rows that are due, and chance so seldom gives as few.
_SHORT, _CHANCE = 0.25, 1e-5


@dataclass(frozen=True)
class Finding:
    """So many `rows` lie from the `first` day to the `last`. In `short` months, `expected` rows were due."""

    kind: Literal["future", "stray", "pile", "short"]
    first: date
    last: date
    rows: int
    expected: float = 0

    def holds(self, days: np.ndarray) -> np.ndarray:
        """Which of the `days` lie in this finding."""
        return (days >= day_number(self.first)) & (days <= day_number(self.last))

    @property
    def months(self) -> str:
        """As `2020-04`, or `2020-04 to 2020-06`."""
        return " to ".join(dict.fromkeys(f"{day:%Y-%m}" for day in (self.first, self.last)))

    @property
    def sign(self) -> str:
        """What is wrong with the rows of a `future`, `stray` or `pile` finding, as the start of a message."""
        when = str(self.first) if self.first == self.last else self.months
        return {
            "future": f"dated {when}, which is in the future.",
            "stray": f"dated {when}, years away from all the other dates.",
            "pile": f"dated {when}, which has far more rows than any real day, so it seems to stand for no date.",
        }[self.kind]


def day_number(day: date) -> int:
    return (day - date(1970, 1, 1)).days


def month_numbers(days: np.ndarray) -> np.ndarray:
    """Months since January 1970, for `days` that are all known."""
    return days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def _latest_possible(days: np.ndarray, today: date) -> int:
    """Tomorrow, for the sake of time zones. A date that stands for this month or this year may be later."""
    if only_years(days):
        return day_number(date(today.year, 12, 31))
    return day_number(today) + (31 - today.day if only_months(days) else 1)


def _strays(days: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Groups of places among the distinct `days`, which are in order and have so many `rows` each."""
    groups = np.split(np.arange(len(days)), np.flatnonzero(np.diff(days) > _APART) + 1)
    body = max(groups, key=lambda group: (len(group), rows[group].sum()))
    return [
        group
        for group in groups
        if group is not body
        and (
            rows[group].sum() <= _FEW * rows.sum()
            or (len(group) == 1 and abs(np.delete(days, group) - days[group]).min() > _FAR_APART)
        )
    ]


def look_at_calendar(days: np.ndarray, today: date | None = None) -> list[Finding]:
    """The dates in the `future`, each group of `stray` dates, and each `pile` on one date. No row is in two."""
    days, rows = np.unique(days[~np.isnan(days)].astype(np.int64), return_counts=True)
    findings, left = [], np.ones(len(days), bool)

    def take(kind: Literal["future", "stray", "pile"], places: np.ndarray) -> None:
        first, last = days[places[[0, -1]]].astype("datetime64[D]").tolist()
        findings.append(Finding(kind, first, last, int(rows[places].sum())))
        left[places] = False

    if (future := days > _latest_possible(days, today or date.today())).any():
        take("future", np.flatnonzero(future))
    for group in _strays(days[left], rows[left]):
        take("stray", group)
    if left.sum() >= _FEWEST_DATES:
        most = max(_PILE_ROWS, _PILE_SHARE * rows.sum(), _PILE_TIMES * np.sort(rows[left])[-4])
        for place in np.flatnonzero(left & (rows >= most)):
            take("pile", np.array([place]))
    return findings


def short_months(days: np.ndarray, first_month: int, due: np.ndarray, total: int) -> Finding | None:
    """The run of months that most clearly lacks the rows that another file makes `due`, if any does.

    `due` is (ways, months): the share of `total` rows that each month from `first_month` on should have, in each of
    the ways in which they could honestly fall. A run is judged by the way that asks least of it.
    """
    month = month_numbers(days[~np.isnan(days)]) - first_month
    found = np.bincount(month[(month >= 0) & (month < due.shape[1])], minlength=due.shape[1])
    running = np.pad(np.vstack([found, due]).cumsum(axis=1), ((0, 0), (1, 0)))
    start, end = np.triu_indices(running.shape[1], 1)
    rows, *shares = running[:, end] - running[:, start]
    share = np.min(shares, axis=0).clip(0, 1)
    short = np.flatnonzero(rows < _SHORT * total * share)
    chance = bdtr(rows[short].astype(int), total, share[short])
    if not len(short) or chance.min() > _CHANCE:
        return None
    # Of the runs beyond chance, the one named is that which lacks most, with each row found counting against it.
    short = short[chance <= _CHANCE]
    run = short[np.argmax(total * share[short] - rows[short] / _SHORT)]
    first, after = (first_month + np.array([start[run], end[run]])).astype("datetime64[M]").astype("datetime64[D]")
    return Finding("short", first.item(), (after - 1).item(), int(rows[run]), float(total * share[run]))
