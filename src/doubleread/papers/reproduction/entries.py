"""One comparison with a published number, and the tolerances, which belong to a kind of number and never to a row."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from doubleread.results.loaded import CohortResults

CALIBRATED, HELD_OUT, NOT_REPRODUCIBLE = ROLES = ("calibrated", "held out", "not reproducible")


class Tolerance:
    RATE, DIFFERENCE = (2.0, 0.1), (1.0, 0.06)  # in percentage points, among cancers and among the rest
    SPREAD, COUNT, GAIN = 0.15, 0.02, 0.25  # as shares of the published number
    AUC, DECILE = 0.015, 0.15

    @classmethod
    def of_cell(cls, count: float) -> float:
        """In a table of counts, a small one may be off by two Poisson standard deviations."""
        return max(cls.COUNT * count, 2 * count**0.5)


@dataclass(frozen=True)
class Entry:
    """`ours` is NaN where the run did not give it. `kind` groups the entries of one `source`.

    `baseline` is what copying the calibrated row `baseline_row` would give. `own_search` is our result at the
    operating point that our search finds, where `ours` is at the published one.
    `if_missed` becomes the `note` of a miss.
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
    if_missed: str | None = None


def lookup(results: CohortResults, table: str, column: str = "value", **keys: Any) -> float:
    """The sum of a column over the rows with these `keys`; NaN if the run has no such table or row."""
    if not results.has(table):
        return nan
    rows = results.tables[table]
    chosen = np.all([rows[key].to_numpy() == wanted for key, wanted in keys.items()], axis=0)
    return float(rows[column][chosen].sum(min_count=1))
