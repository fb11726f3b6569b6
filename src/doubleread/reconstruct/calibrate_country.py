"""Find the population of readers with which a country, once sampled and refitted, gives the paper's Table 2."""

from dataclasses import astuple
from functools import cache

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from doubleread.pairing.strategies import draw_rosters, expected_rates
from doubleread.published import published
from doubleread.readers.fit import fit_paper
from doubleread.readers.model import ReaderModel
from doubleread.readers.patterns import Reads
from doubleread.reconstruct.countries import MIN_PAIR_CANCERS, sample_reads
from doubleread.reconstruct.population import Population
from doubleread.stats.streams import stream

# The entries of Table 2 that calibration sees, as (strategy, 0 for TPR or 1 for FPR). The others are held out.
CALIBRATED = (
    *((strategy, kind) for strategy in ("single", "random", "similar_tpr", "similar_fpr") for kind in (0, 1)),
    ("opposite_tpr", 0),
)
_LOWER = Population(-2, 0.01, 1, 0.01, -3, 0.01, 1, -0.9)
_UPPER = Population(3, 1.0, 40, 2.0, 0, 1.0, 40, 0.9)


def published_entries(country: str) -> np.ndarray:
    table = published("gommers2024")[country]["table_2"]
    return np.array([table[strategy][kind] for strategy, kind in CALIBRATED])


@cache
def _rosters(readers: int) -> np.ndarray:
    return draw_rosters(readers, 4000, 16, stream(0, "calibration rosters"))


def expected_entries(model: ReaderModel) -> np.ndarray:
    """The calibrated entries of Table 2, in percent, over so many days that their noise is negligible."""
    expected = expected_rates(_rosters(len(model.readers)), model.rates, model.either)
    return 100 * np.array([expected[strategy][kind] for strategy, kind in CALIBRATED])


def refitted_entries(truth: ReaderModel, country: str, seeds: range) -> np.ndarray:
    """The entries after sampling a cohort from `truth` and refitting it, (seeds, entries)."""
    entries = []
    for seed in seeds:
        table = published("gommers2024")[country]["table_1"]
        cancer, readers, recalls = sample_reads(truth, table, stream(seed, country, "calibration"))
        episode = np.repeat(np.arange(len(cancer)), 2)
        reads = Reads(truth.readers, episode, readers.ravel(), recalls.ravel() == 1, cancer, np.ones(len(cancer)))
        entries.append(expected_entries(fit_paper(reads, MIN_PAIR_CANCERS).model))
    return np.array(entries)


def _solve(target: np.ndarray, readers: int, start: Population) -> Population:
    """Least squares, with a point of TPR weighed like 0.06 points of FPR, as in the tolerances of the comparison."""
    unit = np.array([0.06 if kind else 1.0 for _, kind in CALIBRATED])
    span = np.subtract(astuple(_UPPER), astuple(_LOWER))

    def misfit(values: np.ndarray) -> np.ndarray:
        return (expected_entries(Population(*values).readers(readers)) - target) / unit

    def slopes(values: np.ndarray) -> np.ndarray:
        # Ranks jump as the correlation moves, so the steps are wide.
        steps = np.diag(span * np.array([0.002] * 7 + [0.03]))
        return np.column_stack([(misfit(values + step) - misfit(values - step)) / (2 * step.sum()) for step in steps])

    bounds = astuple(_LOWER), astuple(_UPPER)
    return Population(*least_squares(misfit, astuple(start), slopes, bounds, x_scale=span, max_nfev=20).x.tolist())


def calibrate_country(country: str, rounds: int = 4, seeds: int = 16) -> Population:
    """Noise in the readers' estimates widens their spread, so each round aims off by the mean shift of a refit."""
    target, readers = published_entries(country), published("gommers2024")[country]["table_1"]["readers"]
    population = Population(ndtri(target[0] / 100), 0.25, 8, 0.5, ndtri(target[1] / 100), 0.15, 5, 0.2)
    population = _solve(target, readers, population)
    for turn in range(rounds):
        truth = population.readers(readers)
        # The last round has the last word, so it averages over more seeds.
        count = 3 * seeds if turn == rounds - 1 else seeds
        refitted = refitted_entries(truth, country, range(turn * seeds, turn * seeds + count)).mean(axis=0)
        population = _solve(target - (refitted - expected_entries(truth)), readers, population)
    return population
