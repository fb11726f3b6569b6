"""What an episode takes from its breasts, and a breast from its findings, whether they are rows or columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from doubleread.cohort import SCORE
from doubleread.config.vocabulary import OUTCOMES
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.values import READ, Values, blanks, is_missing

# The value that comes last counts. A blank outranks a clear breast, since the unrecorded one may have been
# recalled; an arbiter, though, records only the breast in doubt.
_EITHER_BREAST = (0, BLANK, EXCLUDED, 1)
_ARBITERS_BREAST = (BLANK, 0, EXCLUDED, 1)
_RANKS = {
    **dict.fromkeys(("recall", "recall_1", "recall_2", "final_recall"), _EITHER_BREAST),
    **dict.fromkeys(("recall_3", "arbitrated", "extra_read"), _ARBITERS_BREAST),
    "outcome": (
        *map(OUTCOMES.index, ("normal", "no_cancer", "no_abnormality", "benign")),
        BLANK,
        EXCLUDED,
        *map(OUTCOMES.index, ("next_round", "interval", "cancer", "screen_detected")),
    ),
}
# Every breast that was screened has these.
_OF_A_SCREENED_BREAST = ("recall", "recall_1", "recall_2")


def differs_by_breast(role: str) -> bool:
    return role in _RANKS or role.startswith((SCORE, READ))


def most_suspicious(role: str, values: np.ndarray, groups: np.ndarray, size: int, negated: bool = False) -> np.ndarray:
    """For each of `size` groups of breasts, the value that counts. A blank score leaves its group without one."""
    result = blanks(size, values)
    if role.startswith(SCORE):
        sign = -1 if negated else 1
        np.fmax.at(result, groups, sign * values)
        result[groups[np.isnan(values)]] = np.nan
        return sign * result
    for value in _EITHER_BREAST if role.startswith(READ) else _RANKS[role]:
        result[groups[values == value]] = value
    return result


def of_columns(parts: Mapping[str, Sequence[np.ndarray]], negated: Collection[str], counts: Counter[str]) -> Values:
    """One value a row for each role whose `parts` are a column per breast.

    A breast that is blank in the reads and scores alike was not screened, as if it had no row.
    """
    screened = [columns for role, columns in parts.items() if role in _OF_A_SCREENED_BREAST or role.startswith(SCORE)]
    absent = [np.logical_and.reduce([is_missing(column) for column in side]) for side in zip(*screened, strict=False)]
    if absent:
        counts["rows_with_one_breast"] += int((np.any(absent, axis=0) & ~np.all(absent, axis=0)).sum())
    values = {}
    for role, columns in parts.items():
        stacked, size = np.concatenate(columns), len(columns[0])
        counted = ~(np.concatenate(absent) & is_missing(stacked)) if len(absent) == len(columns) else slice(None)
        rows = np.tile(np.arange(size, dtype=np.int32), len(columns))
        values[role] = most_suspicious(role, stacked[counted], rows[counted], size, role in negated)
    return values
