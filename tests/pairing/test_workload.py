"""Sharing out a day's reading, against properties that any good answer has."""

import numpy as np
import pytest

from doubleread.pairing.workload import at_random, share_out


@pytest.mark.parametrize("seed", range(25))
def test_everyone_with_a_partner_reads_within_their_capacity_and_the_rules(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 12)
    allowed, cost = np.triu(rng.random((size, size)) < 0.5, 1) | np.eye(size, k=1, dtype=bool), rng.random((size, size))
    allowed, capacity = allowed | allowed.T, rng.choice([40.0, 100, 200], size) if seed % 2 else np.ones(size)
    amounts = share_out(cost + cost.T, allowed, capacity, rng.permutation(size) + 1)
    assert (amounts == amounts.T).all()
    loads = amounts.sum(axis=1)
    assert not amounts[~allowed].any()
    assert ((loads > 0.01 * capacity) & (loads < capacity + 1e-6)).all()
    spare = loads < capacity * (1 - 1e-6)
    assert not allowed[np.ix_(spare, spare)].any()
    assert at_random(allowed, loads).sum(axis=1) == pytest.approx(loads, rel=0.01)


def test_among_ways_to_use_everyone_fully_the_cheapest_is_taken():
    cost = np.array([[0, 9, 1, 5], [9, 0, 5, 1], [1, 5, 0, 9], [5, 1, 9, 0.0]])
    amounts = share_out(cost, ~np.eye(4, dtype=bool), np.array([100, 50, 50, 100.0]), np.arange(4))
    assert amounts == pytest.approx(50 * np.array([[0, 0, 1, 1], [0, 0, 0, 1], [1, 0, 0, 0], [1, 1, 0, 0]]))
