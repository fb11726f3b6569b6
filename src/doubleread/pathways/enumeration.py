"""Visit every rising set of thresholds on a grid.

A pathway's totals are a sum of one term for each threshold, so the sets are summed in large blocks.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

_BLOCK, _PIECE = 300_000, 16_000  # the sets that are summed in advance, and that fit in the cache


def count_sets(points: int, thresholds: int) -> int:
    """Equal thresholds are allowed: they make an empty band."""
    return comb(points + thresholds - 1, thresholds)


class Block(NamedTuple):
    """Sets that share their first grid points, `head`. `tails` is (rest, sets), and `totals` (quantities, sets)."""

    head: tuple[int, ...]
    tails: np.ndarray
    totals: np.ndarray

    def points(self, position: int) -> tuple[int, ...]:
        return (*self.head, *self.tails[:, position].tolist())

    def summed(self, running: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The totals of other quantities, from their own `running` totals, for just the sets at these `positions`."""
        terms, points = running[:-1] - running[1:], (*([point] for point in self.head), *self.tails[:, positions])
        return sum((term.take(point, axis=1) for term, point in zip(terms, points, strict=True)), running[-1, :, -1:])


def threshold_sets(running: np.ndarray) -> Iterator[Block]:
    """Every set, in rising order.

    `running` is (bands, quantities, points): each route's totals over the episodes at or below each grid point, the
    last of which is above every score.
    """
    terms = running[:-1] - running[1:]
    thresholds, _, points = terms.shape
    tails, totals = np.arange(points)[None], terms[-1] + running[-1, :, -1:]
    while len(tails) < thresholds and count_sets(points, len(tails) + 1) <= _BLOCK:
        starts = np.searchsorted(tails[0], np.arange(points))
        first = np.repeat(np.arange(points), tails.shape[1] - starts)
        rest = np.concatenate([np.arange(start, tails.shape[1]) for start in starts])
        tails, totals = np.vstack([first, tails[:, rest]]), terms[-1 - len(tails)][:, first] + totals[:, rest]
    starts = np.searchsorted(tails[0], np.arange(points))
    for head in combinations_with_replacement(range(points), thresholds - len(tails)):
        start = starts[head[-1]] if head else 0
        offset = sum((terms[i, :, point] for i, point in enumerate(head)), np.zeros(len(totals)))
        for piece in (slice(at, at + _PIECE) for at in range(start, tails.shape[1], _PIECE)):
            yield Block(head, tails[:, piece], totals[:, piece] + offset[:, None])
