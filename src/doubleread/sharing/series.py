"""Rates by month and device, as they may be shared: made anew from rounded counts, and blank where one is small."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from doubleread.results.specs import Meaning, TableSpec
from doubleread.sharing.small_counts import rounded

_ALL, UNNAMED = "all", "withheld"


def safe_series(table: pd.DataFrame, spec: TableSpec, limit: int) -> pd.DataFrame:
    """Nil is blank too, so a blank does not say that there was anyone. Limits are rounded as the rate is."""
    if limit < 2:
        return table
    (size,), (rate,), limits = (spec.meaning(each) for each in (Meaning.CASES, Meaning.RATE, Meaning.LIMIT))
    table = table[table[size] >= limit].copy()
    counts, shown = table[[rate, *limits]].mul(table[size], axis=0).round(), rounded(table[size], limit)
    small = np.minimum(counts[rate], table[size] - counts[rate]) < limit
    table[[rate, *limits]] = rounded(counts, limit).div(shown, axis=0)
    return table.assign(**{size: shown, rate: table[rate].mask(small)})


def stand_in_names(devices: Iterable[str], shown: Collection[str], personal: bool) -> dict[str, str]:
    """What each device is called where its rows are kept. Those that are people have none."""
    hidden = [] if personal else sorted(set(devices) - {*shown, _ALL})
    return {name: name for name in (*shown, _ALL)} | {name: f"{UNNAMED} {n}" for n, name in enumerate(hidden, 1)}
