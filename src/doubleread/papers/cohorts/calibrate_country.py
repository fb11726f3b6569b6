"""Find the population of readers with which a country, once sampled and refitted, gives the paper's Table 2."""

from dataclasses import astuple, replace
from functools import cache

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from doubleread.pairing.strategies import draw_rosters, expected_rates
from doubleread.papers.cohorts.countries import MIN_PAIR_CANCERS, sample_reads
from doubleread.papers.cohorts.population import Population
from doubleread.papers.published import CALIBRATED_CELLS, published
from doubleread.papers.reproduction.entries import Tolerance
from doubleread.readers.fit import fit_paper
from doubleread.readers.model import ReaderModel
from doubleread.readers.patterns import Reads
from doubleread.stats.streams import stream

_LOWER = Population(-2, 0.01, 1, 0.01, -3, 0.01, 1, -0.9)
_UPPER = Population(3, 1.5, 40, 3.0, 0, 1.0, 40, 0.9)
# How far, as a share of each parameter, the last stage looks around.
_REACH = {"cancer_mean": 0.08, "cancer_spread": 0.25, "cancer_sigma": 0.35, "cancer_tail": 0.2}


def published_entries(country: str) -> np.ndarray:
    table = published("gommers2024")[country]["table_2"]
    return np.array([table[strategy][kind] for strategy, kind in CALIBRATED_CELLS])


@cache
def _rosters(readers: int) -> np.ndarray:
    return draw_rosters(readers, 4000, 16, stream(0, "calibration rosters"))


def expected_entries(model: ReaderModel) -> np.ndarray:
    """The calibrated entries of Table 2, in percent, over so many days that their noise is negligible."""
    expected = expected_rates(_rosters(len(model.readers)), model.rates, model.either)
    return 100 * np.array([expected[strategy][kind] for strategy, kind in CALIBRATED_CELLS])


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


def _misfit(entries: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Random pairing's rates and the others' differences from them, less the target's, in units of their tolerance."""
    strategy, kind = map(np.array, zip(*CALIBRATED_CELLS, strict=True))
    missed, random = entries - target, strategy == "random"
    differences = (missed - missed[random][kind]) / np.take(Tolerance.DIFFERENCE, kind)
    return np.where(random, missed / np.take(Tolerance.RATE, kind), differences)


def _solve(target: np.ndarray, readers: int, start: Population) -> Population:
    """The population whose known readers come closest to the `target`."""
    span = np.subtract(astuple(_UPPER), astuple(_LOWER))

    def misfit(values: np.ndarray) -> np.ndarray:
        return _misfit(expected_entries(Population(*values).readers(readers)), target)

    def slopes(values: np.ndarray) -> np.ndarray:
        # Ranks jump as the correlation moves, so the steps are wide.
        steps = np.diag(span * np.array([0.002] * 7 + [0.03]))
        return np.column_stack([(misfit(values + step) - misfit(values - step)) / (2 * step.sum()) for step in steps])

    bounds = astuple(_LOWER), astuple(_UPPER)
    return Population(*least_squares(misfit, astuple(start), slopes, bounds, x_scale=span, max_nfev=20).x.tolist())


def _polish(population: Population, country: str, readers: int, seeds: range) -> Population:
    """Fit the cancers' parameters to the refitted entries themselves, through a plane fitted to nearby populations.

    Where cancers are few, a refit follows the known readers only loosely. Not every entry can then be met, and
    fourth powers share the misses out evenly.
    """

    def moved(step: np.ndarray) -> Population:
        factors = zip(_REACH, 1 + np.array(list(_REACH.values())) * step, strict=True)
        return replace(population, **{name: getattr(population, name) * factor for name, factor in factors})

    steps = stream(seeds.start, country, "polish").uniform(-1, 1, (len(seeds), len(_REACH)))
    entries = [
        refitted_entries(moved(step).readers(readers), country, range(seed, seed + 1))[0]
        for seed, step in zip(seeds, steps, strict=True)
    ]
    plane = np.linalg.lstsq(np.column_stack([np.ones(len(steps)), steps]), np.array(entries))[0]

    def misfit(step: np.ndarray) -> np.ndarray:
        missed = _misfit(plane[0] + step @ plane[1:], published_entries(country))
        return np.append(missed * np.abs(missed), 0.03 * step)

    return moved(least_squares(misfit, np.zeros(len(_REACH)), bounds=(-1, 1)).x)


def calibrate_country(country: str) -> Population:
    """Noise in the readers' estimates widens their spread, so the fit aims off by the mean shift of a refit."""
    target, readers = published_entries(country), published("gommers2024")[country]["table_1"]["readers"]
    population = Population(ndtri(target[0] / 100), 0.25, 8, 0.5, ndtri(target[1] / 100), 0.15, 5, 0.2)
    population = _solve(target, readers, population)
    for seeds in (range(10), range(10, 40)):
        truth = population.readers(readers)
        shift = refitted_entries(truth, country, seeds).mean(axis=0) - expected_entries(truth)
        population = _solve(target - shift, readers, population)
    for seeds in (range(40, 120), range(120, 220)):
        population = _polish(population, country, readers, seeds)
    return population
