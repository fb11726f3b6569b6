"""The model of the final decision, against a literal integral and a simulated arbiter."""

import numpy as np
import pytest
from builders import all_pairs, cohort_of, random_readers, read_cases
from scipy.special import expit
from scipy.stats import norm

from doubleread.readers import programme, shrunk
from doubleread.readers.decision_fit import fit_decisions
from doubleread.readers.decisions import CERTAIN, Decisions
from doubleread.readers.equations import scale
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Reads


@pytest.mark.parametrize(("readers", "sigma", "slope"), [(4, 3, 0.6), (40, 8, 2.5)])
def test_a_pair_s_chance_of_a_final_recall_equals_a_literal_integral(readers, sigma, slope):
    truth = random_readers(readers, np.random.default_rng(0), sigma=(sigma, sigma))
    posterior = Posterior(truth.readers, truth.effects[None], truth.sigma[None], np.array([[-1.7, 0.2, 0.7, 0, 0.3]]))
    single, double = (-0.5, slope, 0.3, -0.2), (1, slope, 0.3, 0)
    decisions = Decisions(np.array([[[(-6, 0, 0, 0), single, double]] * 2], dtype=float))
    ((left, right),) = decisions.factors(posterior, 1)
    typical, z = -1.7 * scale(sigma), np.linspace(-8, 8, 4001)

    def literal(j, k):
        own, case = truth.effects[1, [j, k]] - typical, typical + sigma * z
        a, b = expit(own[:, None] + case)
        common = slope * case + 0.3 * own.mean()
        first, second = (expit(-0.5 + common - 0.2 * gap) for gap in (own[0] - own[1], own[1] - own[0]))
        recalled = (
            (1 - a) * (1 - b) * expit(-6) + a * (1 - b) * first + b * (1 - a) * second + a * b * expit(1 + common)
        )
        return np.average(recalled, weights=norm.pdf(z))

    for j, k in ((0, 1), (1, 3), (truth.effects[1].argmin(), truth.effects[1].argmax())):
        assert (left @ right.T)[j, k] == pytest.approx(literal(j, k), abs=2e-5)


@pytest.mark.parametrize("slope", [0, 1])
def test_the_fit_gives_the_effect_of_pairing_under_an_arbiter_who_guesses_or_sees_what_readers_see(slope):
    rng = np.random.default_rng(0)
    truth, cancer = random_readers(8, rng, sigma=(3, 3), spread=(0.3, 0.3)), np.arange(150_000) < 1500
    seats, case = all_pairs(8)[rng.integers(28, size=len(cancer))], 3 * rng.standard_normal(len(cancer))
    flags = rng.logistic(size=seats.shape) < truth.effects[1 - cancer[:, None], seats] + case[:, None]
    third = rng.logistic(size=len(cancer)) < slope * (truth.effects.mean(axis=1)[1 - cancer] + case)
    reads = Reads(
        truth.readers, np.arange(len(cancer)).repeat(2), seats.ravel(), flags.ravel(), cancer, np.ones(len(cancer))
    )
    cohort = cohort_of(reads, final_recall=np.where(flags[:, 0] == flags[:, 1], flags[:, 0], third).astype(np.int8))
    posterior = shrunk.fit_shrunk(reads, 100, rng)
    fitted = fit_decisions(cohort, reads, posterior, programme.final_recalls(cohort), rng)
    z, side = np.linspace(-6, 6, 601), np.sign(truth.effects[1] - np.median(truth.effects[1]))
    flag, weights = expit(truth.effects[1, :, None] + 3 * z), norm.pdf(z) / norm.pdf(z).sum()
    single = (flag * expit(slope * (truth.effects[1].mean() + 3 * z)) * weights) @ (1 - flag).T
    double = (flag * weights) @ flag.T
    # Pairs within the lenient and the strict half, less pairs across them.
    alike = [side @ left @ right.T @ side for left, right in fitted.factors(posterior, 1)]
    assert np.mean(alike) == pytest.approx(side @ (single + single.T + double) @ side, abs=3 * np.std(alike))
    assert np.std(alike) < side @ double @ side / 3
    assert (fitted.coefficients[:, :, [0, 2]] == np.outer([-CERTAIN, CERTAIN], [1, 0, 0, 0])).all()


def test_the_brisk_fit_for_many_readers_is_close_to_the_thorough_one(monkeypatch):
    rng = np.random.default_rng(0)
    reads = read_cases(random_readers(60, rng, sigma=(4, 4)), all_pairs(60), 600, 60_000, rng)
    thorough = shrunk.fit_shrunk(reads, 200, rng).rates
    monkeypatch.setattr(shrunk, "_MANY_READERS", 0)
    brisk = shrunk.fit_shrunk(reads, 200, rng).rates
    assert np.abs((brisk.mean(axis=0) - thorough.mean(axis=0)) / thorough.std(axis=0)).mean() < 0.15
    assert (brisk.std(axis=0) / thorough.std(axis=0)).mean(axis=1) == pytest.approx([1, 1], abs=0.15)
