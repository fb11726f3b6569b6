from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from builders import all_pairs, random_readers, read_cases
from scipy import integrate, special, stats

from doubleread.readers.equations import effects_for, either_rates, rates
from doubleread.readers.likelihood import exact_likelihood, paper_likelihood, unpack


def expectation(function, effects, sigma):
    """Adaptive integration over the case effect of a function of the readers' chances."""

    def integrand(z):
        return function(special.expit(effects + sigma * z)) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)

    return integrate.quad(integrand, -9, 9, points=-effects / sigma, limit=400, epsabs=1e-14, epsrel=1e-12)[0]


@pytest.mark.parametrize("sigma", [0.3, 1, 6, 15, 50])
def test_rates_equal_adaptive_integration(sigma):
    effects = np.array([-1.8, 0.6]) * np.hypot(sigma, 1.7)
    assert rates(effects, sigma)[0] == pytest.approx(expectation(lambda p: p[0], effects, sigma), abs=1e-9)
    either = expectation(lambda p: p[0] + p[1] - p[0] * p[1], effects, sigma)
    assert either_rates(effects, sigma)[0, 1] == pytest.approx(either, abs=1e-9)
    assert either_rates(effects, sigma, coarse=True)[0, 1] == pytest.approx(either, abs=2e-5)
    assert effects_for(rates(effects, sigma), sigma) == pytest.approx(effects, rel=1e-4)


def small_study(per_case):
    rng = np.random.default_rng(per_case)
    teams = np.array([rng.permutation(12)[:per_case] for _ in range(6)])
    reads = read_cases(random_readers(12, rng, sigma=(3, 3)), teams, 25, 2, rng)
    return reads, np.append(rng.normal(0.5, 0.3, 12), np.log(4))


@pytest.mark.parametrize("per_case", [1, 2, 3, 12])
def test_exact_likelihood_equals_one_integral_for_each_case(per_case):
    reads, theta = small_study(per_case)
    effects, sigma = unpack(theta)
    cases = zip(reads.reader.reshape(-1, per_case)[:25], reads.recall.reshape(-1, per_case), strict=False)
    literal = sum(
        np.log(expectation(lambda p, y=y: np.where(y, p, 1 - p).prod(), effects[who], sigma)) for who, y in cases
    )
    assert exact_likelihood(reads.patterns[0])(theta).value == pytest.approx(literal, abs=1e-6)


def test_paper_likelihood_equals_the_binomials_of_equations_4_and_7():
    reads, theta = small_study(3)
    effects, sigma = unpack(theta)
    table = np.full((25, 12), np.nan)
    table[reads.episode[:75], reads.reader[:75]] = reads.recall[:75]
    literal = 0
    for j in range(12):
        read = table[~np.isnan(table[:, j]), j]
        literal += stats.bernoulli.logpmf(read, expectation(lambda p: p[0], effects[[j]], sigma)).sum()
    for pair in map(list, combinations(range(12), 2)):
        both = table[~np.isnan(table[:, pair]).any(axis=1)][:, pair]
        chance = expectation(lambda p: p[0] * (1 - p[1]) + p[1] * (1 - p[0]), effects[pair], sigma)
        literal += stats.bernoulli.logpmf(both[:, 0] != both[:, 1], chance).sum()
    assert paper_likelihood(reads.patterns[0])(theta).value == pytest.approx(literal, abs=1e-6)


@pytest.mark.parametrize("likelihood", [exact_likelihood, paper_likelihood])
@pytest.mark.parametrize("per_case", [2, 4])
def test_derivatives_equal_finite_differences(likelihood, per_case):
    reads, theta = small_study(per_case)
    function = likelihood(reads.patterns[0])
    around = [(function(theta + step), function(theta - step)) for step in 1e-5 * np.eye(len(theta))]
    assert function(theta).gradient == pytest.approx([(a.value - b.value) / 2e-5 for a, b in around], abs=1e-4)
    hessian = np.array([(a.gradient - b.gradient) / 2e-5 for a, b in around])
    assert function(theta).hessian == pytest.approx(hessian, abs=1e-3)


def test_two_readers_have_at_most_four_patterns_however_many_cases():
    rng = np.random.default_rng(0)
    (block,) = read_cases(random_readers(2, rng, sigma=(2, 2)), all_pairs(2), 5000, 9, rng).patterns[0].blocks
    assert (len(block.count), block.count.sum()) == (4, 5000)


@pytest.mark.parametrize(("readers", "cases"), [(6, 2000), (80, 150)], ids=["dense", "sparse"])
def test_the_matrix_products_for_pairs_equal_the_general_form(readers, cases):
    rng = np.random.default_rng(0)
    patterns = read_cases(random_readers(readers, rng), all_pairs(readers), cases, 10, rng).patterns[0]
    theta = np.append(rng.normal(0.6, 0.3, readers), 1.2)
    # Only the first block of pairs takes the matrix products, so one with no weight sends the real one the other way.
    (block,) = patterns.blocks
    general = exact_likelihood(replace(patterns, blocks=(replace(block, count=0 * block.count), block)))(theta)
    for found, expected in zip(exact_likelihood(patterns)(theta), general, strict=True):
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-8)
