import numpy as np
import pytest

from doubleread.stats.counting import distinct_rows
from doubleread.stats.resampling import resampled_cells


def test_distinct_rows_equals_numpy_even_where_the_key_would_overflow():
    rows = np.random.default_rng(0).integers(0, 2, (500, 9)) * 1_000_000
    codes, example = distinct_rows(rows.T)
    unique, inverse = np.unique(rows, axis=0, return_inverse=True)
    assert (codes == inverse).all()
    assert (rows[example] == unique).all()


@pytest.mark.parametrize("weights", [[1.0], [1.0, 2.5, 19.0]])
def test_the_counted_bootstrap_has_the_moments_of_drawing_clients_one_by_one(weights):
    rng = np.random.default_rng(1)
    client = np.repeat(np.arange(400), rng.integers(1, 4, 400))
    cell = np.minimum(rng.geometric(0.5, 400)[client] - 1 + (rng.random(len(client)) < 0.2), 4)
    weight = rng.choice(weights, len(client))
    by_client = np.zeros((400, 5))
    np.add.at(by_client, (client, cell), weight)
    literal = np.array([by_client[rng.integers(400, size=400)].sum(axis=0) for _ in range(8000)])
    counted = np.concatenate(list(resampled_cells(cell, weight, client, 5, 8000, rng)))
    assert counted.shape == (8000, 5)
    assert counted.mean(axis=0) == pytest.approx(literal.mean(axis=0), rel=0.02)
    assert counted.std(axis=0) == pytest.approx(literal.std(axis=0), rel=0.05)
    assert np.corrcoef(counted.T) == pytest.approx(np.corrcoef(literal.T), abs=0.06)
