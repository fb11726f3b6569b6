"""What comes from a monitor file, as it may be shared: made anew from rounded counts, and blank where one is small.

It is issued again each month, so no figure may be exact: the difference between two issues would be exact too.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from doubleread.results.alarms import ALL, alarms_in, alarms_table, with_blanks
from doubleread.sharing.small_counts import rounded

UNNAMED = "withheld"


def _rounded_rates(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Small counts are blank, and so is nil, lest a blank say there was anyone."""
    table, rates = table[table["episodes"] >= limit], ["value", "low", "high"]
    counts, shown = table[rates].mul(table["episodes"], axis=0).round(), rounded(table["episodes"], limit)
    small = np.minimum(counts["value"], table["episodes"] - counts["value"]) < limit
    table[rates] = rounded(counts, limit).div(shown, axis=0)
    # An expected rate follows the month's mix of devices, so all its digits would give their exact counts away.
    table["expected"] = [float(f"{share:.2g}") for share in table["expected"]]
    return table.assign(episodes=shown, value=table["value"].mask(small))


def _may_be_named(table: pd.DataFrame, shown: Collection[tuple[str, str]]) -> dict[str, pd.Series]:
    """By column, the rows whose name in it is blank, or is among the `shown` pairs of a grouping and a level."""
    levels = zip(table["group"], table["level"], strict=True)
    return {
        "device": table["device"].isin(["", ALL, *(level for group, level in shown if group == "device")]),
        "group": table["group"].isin(["", *(group for group, _ in shown)]),
        "level": (table["group"] == "") | np.array([level in shown for level in levels], bool),
    }


def safe_charts(table: pd.DataFrame, shown: Collection[tuple[str, str]], limit: int) -> pd.DataFrame:
    """The table `monitoring`. What cannot be named has no rates, since a lock would match them to its name.

    Of a level's charts only those with an alarm are shared: the fewer of a month's counts there are, the less their
    sums can tell.
    """
    table = with_blanks(_rounded_rates(table, limit) if limit > 1 else table)
    named = _may_be_named(table, shown)
    has_alarm = table.groupby(["group", "level", "metric"])["alarm"].transform("any").astype(bool)
    return table[named["device"] & named["level"] & (has_alarm | (table["group"] == ""))]


def safe_alarms(alarms: pd.DataFrame, shown: Collection[tuple[str, str]], charts: pd.DataFrame) -> pd.DataFrame:
    """Every alarm, with no names but the `shown`, and no figures but those of the shared `charts`."""
    alarms = with_blanks(alarms.drop(columns=["observed", "expected"]))
    for column, named in _may_be_named(alarms, shown).items():
        alarms[column] = alarms[column].where(named, UNNAMED)
    charts = charts.rename(columns={"month": "until", "value": "observed"})
    figures = charts[["until", "device", "group", "level", "metric", "observed", "expected"]]
    return alarms_table(alarms_in(alarms.merge(figures, how="left")))
