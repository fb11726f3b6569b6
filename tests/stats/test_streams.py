"""A seed gives the same draws under every numpy that can be installed."""

import re

import numpy as np
import pytest

from doubleread.config.locations import PACKAGE
from doubleread.stats.streams import binomial, multinomial, stream

SHARES = np.array([0.1, 0.2, 0.3, 0.4])
WITH_ZEROS = np.array([[0.2, 0, 0.6, 0.2], [0.3, 0.7, 0, 0], [0, 0, 0, 1]])
# Each kind of draw that the library makes.
DRAWS = {
    "binomial": lambda rng: binomial(rng, np.array([50, 5000]), np.array([0.1, 0.1]), (50_000, 2)),
    "multinomial": lambda rng: multinomial(rng, 100_000, SHARES, 20_000),
    "binomial, certain": lambda rng: binomial(rng, np.array([0, 9, 9, 900]), np.array([0.5, 0, 1, 0.7]), (500, 4)),
    "multinomial, certain": lambda rng: multinomial(rng, np.arange(600) % 7 * 40, np.tile(WITH_ZEROS, (200, 1))),
    "rng.beta": lambda rng: rng.beta([0.5, 20], 30, (5000, 2)),
    "rng.choice": lambda rng: [*rng.choice(4, 5000, p=SHARES), *rng.choice(100_000, 5000, replace=False)],
    "rng.dirichlet": lambda rng: rng.dirichlet([0.5, 3, 50], 5000),
    "rng.exponential": lambda rng: rng.exponential(size=5000),
    "rng.gumbel": lambda rng: rng.gumbel(size=5000),
    "rng.integers": lambda rng: rng.integers(1000, size=5000),
    "rng.lognormal": lambda rng: rng.lognormal(size=5000),
    "rng.permutation": lambda rng: rng.permutation(5000),
    "rng.random": lambda rng: rng.random(5000),
    "rng.spawn": lambda rng: rng.spawn(2)[1].random(5000),
    "rng.standard_normal": lambda rng: rng.standard_normal(5000),
}
# As drawn by numpy 2.4.6.
CHECKSUMS = {
    "binomial": 2990.81545,
    "multinomial": -9141.89102,
    "binomial, certain": -291.47374,
    "multinomial, certain": 121.78929,
    "rng.beta": 0.63398,
    "rng.choice": 325300.26983,
    "rng.dirichlet": 1.10907,
    "rng.exponential": 37.74968,
    "rng.gumbel": -19.64292,
    "rng.integers": 186.92457,
    "rng.lognormal": -57.02804,
    "rng.permutation": 118997.07174,
    "rng.random": 2.66620,
    "rng.spawn": -3.10750,
    "rng.standard_normal": -7.35067,
}


def checksum(name):
    values = np.ravel(DRAWS[name](stream(1, "test")))
    return float(values @ np.cos(np.arange(len(values))))


@pytest.mark.parametrize("name", DRAWS)
def test_this_numpy_draws_what_the_others_do(name):
    assert checksum(name) == pytest.approx(CHECKSUMS[name], abs=1e-4)


def test_the_library_makes_no_draw_that_is_known_to_differ():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    assert re.findall(r"rng\.(?:binomial|multinomial)\(", source) == []


def test_each_row_of_counts_has_its_own_trials_and_chances():
    trials, chances = np.array([0, 1_000_000, 2_000_000]), np.array([SHARES, SHARES, SHARES[::-1]])
    counts = multinomial(stream(1), trials, chances)
    assert counts.sum(axis=1).tolist() == trials.tolist()
    assert counts == pytest.approx(trials[:, None] * chances, rel=0.02)
