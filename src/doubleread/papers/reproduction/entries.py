"""One comparison with a published number, and the tolerances, which belong to a kind of number and never to a row."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from doubleread.results.loaded import CohortResults

CALIBRATED, HELD_OUT, NOT_REPRODUCIBLE = ROLES = ("calibrated", "held out", "not reproducible")

# In percentage points, among cancers and among the rest.
RATE_TOLERANCE = (2.0, 0.1)
DIFFERENCE_TOLERANCE = (1.0, 0.06)
# As shares of the published number.
SPREAD_TOLERANCE, COUNT_TOLERANCE, GAIN_TOLERANCE = 0.15, 0.02, 0.25
AUC_TOLERANCE, DECILE_TOLERANCE = 0.015, 0.15


@dataclass(frozen=True)
class Entry:
    """`ours` is NaN where the run did not give it. `kind` groups the entries of one `source`.

    `baseline` is what copying the calibrated row `baseline_row` would give. `own_search` is our result at the
    operating point that our search finds, where `ours` is at the published one.
    """

    source: str
    kind: str
    quantity: str
    published: float
    ours: float
    tolerance: float
    role: str
    baseline_row: str | None = None
    baseline: float = nan
    own_search: float = nan
    note: str | None = None


def count_tolerance(count: float) -> float:
    """For a cell of a table of counts: a small one may be off by two Poisson standard deviations."""
    return max(COUNT_TOLERANCE * count, 2 * count**0.5)


def lookup(results: CohortResults, table: str, column: str = "value", **keys: Any) -> float:
    """The sum of a column over the rows with these `keys`; NaN if the run has no such table or row."""
    if not results.has(table):
        return nan
    rows = results.tables[table]
    chosen = np.ones(len(rows), dtype=bool)
    for key, wanted in keys.items():
        chosen &= (rows[key] == wanted).to_numpy()
    return float(rows[column][chosen].sum(min_count=1))
