"""The bootstrap of weighted totals, with whole clients as the units that are resampled."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from doubleread.stats.counting import numbered
from doubleread.stats.streams import multinomial

_COMMON = 10  # a kind of client that occurs this often gets one binomial draw, which is cheaper than a draw each
_CHUNK = 4_000_000


def _kinds_of_client(
    cell: np.ndarray, weight: np.ndarray, client: np.ndarray | None, cells: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """The distinct clients as their total weight in each cell, (kinds, cells), and how many there are of each."""
    unit = np.arange(len(cell)) if client is None else pd.factorize(client)[0]
    clients = sparse.csr_array((weight, (unit, cell)), shape=(unit.max() + 1, cells))
    # Clients are alike if their rows are, which a 64-bit sum of scrambled (cell, weight) entries tells.
    entry = clients.data.view(np.uint64) ^ (clients.indices.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15))
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 1):
        entry = (entry ^ (entry >> np.uint64(31))) * np.uint64(multiplier)
    kind, example = numbered(np.add.reduceat(entry, clients.indptr[:-1]))
    return clients[example], np.bincount(kind)


def resampled_cells(
    cell: np.ndarray,
    weight: np.ndarray,
    client: np.ndarray | None,
    cells: int,
    replicates: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Each cell's total weight in bootstrap replicates, in chunks of (some replicates, cells).

    `cell`, `weight` and `client` are per episode. This is the ordinary bootstrap, in which as many clients are drawn
    with replacement as there are. It is quick because clients with the same episodes are drawn together.
    """
    kinds, counts = _kinds_of_client(cell, weight.astype(float), client, cells)
    common = counts >= _COMMON
    frequent, rare = kinds[common].T.tocsr(), kinds[np.repeat(np.flatnonzero(~common), counts[~common])].T.tocsr()
    shares = np.append(rare.shape[1], counts[common]) / counts.sum()
    size = max(1, _CHUNK // max(cells, rare.shape[1], len(shares)))
    for start in range(0, replicates, size):
        drawn = multinomial(rng, counts.sum(), shares, min(size, replicates - start))
        totals = frequent @ drawn[:, 1:].T.astype(float)
        if n := rare.shape[1]:
            picks = (np.bincount(rng.integers(n, size=count), minlength=n) for count in drawn[:, 0])
            totals += np.array([rare @ picked.astype(float) for picked in picks]).T
        yield totals.T
