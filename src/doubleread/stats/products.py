"""Functions of two readers, worked out for many pairs at once."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

_CHUNK = 30_000  # array elements handled at once: small enough to stay in the processor's cache
_DENSE = 25  # a matrix product gives so many entries in the time that picking two rows gives one


def paired_dots(left: np.ndarray, right: np.ndarray, j: np.ndarray, k: np.ndarray) -> np.ndarray:
    """`(left @ right.T)[j, k]`, without forming that product where few of its entries are wanted."""
    if len(left) * len(right) <= _DENSE * j.size:
        return (left @ right.T).take(j * len(right) + k)
    dots, size = np.empty(j.size), max(1, _CHUNK // left.shape[1])
    for part in (slice(start, start + size) for start in range(0, j.size, size)):
        dots[part] = np.einsum("pn,pn->p", left.take(j.ravel()[part], axis=0), right.take(k.ravel()[part], axis=0))
    return dots.reshape(j.shape)


def pair_matrix(values: np.ndarray, j: np.ndarray, k: np.ndarray, shape: tuple[int, int]) -> Any:
    """The matrix with the sum of the `values` at each place (j, k); a sparse one where those are few."""
    rows, columns = shape
    if rows * columns > _DENSE * j.size:
        from scipy.sparse import coo_array  # slow to import, and only large programmes get here

        return coo_array((values.ravel(), (j.ravel(), k.ravel())), shape)
    return np.bincount((j * columns + k).ravel(), values.ravel(), rows * columns).reshape(shape)


def mean_product(factors: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The mean of `left @ right.T` over the `factors`. Several at a time make one product, which is much quicker."""
    total, count, rest = np.zeros(()), 0, iter(factors)
    while batch := list(islice(rest, 20)):
        left, right = (np.hstack(side) for side in zip(*batch, strict=True))
        total, count = total + left @ right.T, count + len(batch)
    return total / count


def interpolation(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `count` points, and the weights, (values, points), that carry a smooth function from them to `values`.

    They are Chebyshev's points, or the values themselves if those are no more.
    """
    if len(values) <= count:
        return values, np.eye(len(values))
    middle, reach = (values.max() + values.min()) / 2, np.ptp(values) / 2 + 1e-9
    angles, orders = np.pi * (np.arange(count) + 0.5) / count, np.arange(count)
    to_series = np.cos(np.outer(orders, angles)) * np.where(orders, 2, 1)[:, None] / count
    return middle + reach * np.cos(angles), np.cos(np.outer(np.arccos((values - middle) / reach), orders)) @ to_series
