"""Several rows for one breast, read or episode: images, findings, or a key that leaves something out."""

from collections.abc import Collection

import numpy as np

from doubleread.cohort import SCORE
from doubleread.ingest.parse.breasts import differs_by_breast, most_suspicious
from doubleread.ingest.parse.values import Rows, blanks, differing, is_missing

_LONGEST_EPISODE = 90  # days; further views may be taken at a second visit


def repeats(key: np.ndarray) -> np.ndarray:
    """Which rows have the key of an earlier row."""
    repeated = np.zeros(len(key), bool)
    ordered = key if (key[1:] >= key[:-1]).all() else np.sort(key)
    if (ordered[1:] == ordered[:-1]).any():
        repeated[:] = True
        repeated[np.unique(key, return_index=True)[1]] = False
    return repeated


class Repeated:
    """The rows that share a `key`, in groups."""

    def __init__(self, rows: Rows, key: np.ndarray) -> None:
        _, self._group, sizes = np.unique(key, return_inverse=True, return_counts=True)
        self._rows, self._size = rows, len(sizes)
        # Most breasts have several images, but few have several findings.
        self.as_a_rule = bool((sizes > 1).mean() > 0.5)

    def _span(self, values: np.ndarray) -> float:
        """The widest range of `values` in any group."""
        low, high = blanks(self._size, values), blanks(self._size, values)
        np.fmin.at(low, self._group, values)
        np.fmax.at(high, self._group, values)
        return np.fmax.reduce(high - low, initial=0)

    def are_images_or_findings(self) -> bool:
        """Whether each group can be one examination, and not two attempts or two rounds of screening."""
        rows, by_breast = self._rows, "side" in self._rows
        if not (by_breast or self.as_a_rule) or ("client" in rows and differing(rows["client"], self._group).any()):
            return False
        days = self._span(rows["date"]) if "date" in rows else None
        if days and days > _LONGEST_EPISODE:
            return False
        findings = by_breast and (days == 0 or (days is None and not self.as_a_rule))
        # Findings may differ in all that is about the breast, and images in their scores.
        fixed = [role for role in rows.values if differs_by_breast(role) and not (by_breast and role.startswith(SCORE))]
        return findings or not any(differing(rows[role], self._group).any() for role in fixed)

    def settle(self, roles: Collection[str], negated: Collection[str]) -> int:
        """Give all rows of a group its most suspicious value in each of the `roles`, and count where they differed."""
        differed = np.zeros(self._size, bool)
        for role in roles:
            differed |= differing(self._rows[role], self._group)
            filled = ~is_missing(values := self._rows[role])
            highest = most_suspicious(role, values[filled], self._group[filled], self._size, role in negated)
            self._rows.values[role] = highest[self._group]
        return int(differed.sum())
