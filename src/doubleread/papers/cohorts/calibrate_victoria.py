"""Fit Victoria's latent AI scores to Tables 5 and 6 of Frazer 2022, and its readers to the paper's text."""

from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtr, ndtri

from doubleread.papers.cohorts.population import Population
from doubleread.papers.published import CANCERS, Facts, published

# The kept reader's chance of recalling in each cell: both clear, disagree (cleared or recalled), both recall.
_KEPT_RECALLS = np.array([0, 0.5, 0.5, 1])
_TABLES = ("band_pass_humans", "band_pass_ai", "replacement_mean", "replacement_system")
THRESHOLDS = ("band_pass_clear", "replacement_system", "replacement_mean", "band_pass_recall")


def _table(name: str) -> np.ndarray:
    """A published table of counts, (outcomes, columns)."""
    return np.array(list(published("frazer2022")[name].values()), dtype=float)


def count_misfit(mean: np.ndarray, spread: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Modelled minus published counts of Tables 5 and 6, in Poisson standard deviations.

    `mean` and `spread` are (outcomes, 4 cells of human reads), and `thresholds` follows `THRESHOLDS`.
    """
    cells = _table("current")
    cleared, system, reader, passed = (cells * ndtr((t - mean) / spread) for t in thresholds)
    modelled = [passed - cleared, np.column_stack([cleared.sum(axis=1), (cells - passed).sum(axis=1)])]
    for below in (reader, system):
        neither, both = below @ (1 - _KEPT_RECALLS), (cells - below) @ _KEPT_RECALLS
        modelled.append(np.column_stack([neither, cells.sum(axis=1) - neither - both, both]))
    observed = np.hstack([_table(name) for name in _TABLES])
    return ((np.hstack(modelled) - observed) / np.sqrt(observed + 1)).ravel()


def _fit_scores() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # The normal episodes that both readers cleared set the scale: mean 0, spread 1.
        mean, log_spread = np.append(0, values[:19]), np.append(0, values[19:38])
        return mean.reshape(5, 4), np.exp(log_spread).reshape(5, 4), values[38:]

    def misfit(values: np.ndarray) -> np.ndarray:
        mean, spread, thresholds = unpack(values)
        # Light ties between an outcome's neighbouring cells settle those that are small or empty.
        ties = [np.diff(mean).ravel(), np.diff(np.log(spread)).ravel() / 0.2, np.log(spread).ravel()]
        return np.concatenate([count_misfit(mean, spread, thresholds), *ties])

    start = np.concatenate([np.repeat([0.3, 2.5, 1, 0.8, 0.4], 4)[1:], np.zeros(19), [0.4, 0.7, 1.8, 2.2]])
    return unpack(least_squares(misfit, start).x)


def _fit_readers() -> Population:
    """Readers with Table 5's mean rates and disagreement, and with the spread that the text gives."""
    facts, cells = published("frazer2022"), _table("current")
    cancer = np.isin(list(facts["current"]), CANCERS)
    classes = np.array([cells[cancer].sum(axis=0), cells[~cancer].sum(axis=0)])
    rate = classes @ _KEPT_RECALLS / classes.sum(axis=1)
    disagreement = classes[:, 1:3].sum(axis=1) / classes.sum(axis=1)
    # The published spread of observed rates includes the sampling noise of a median reader's caseload.
    caseload = facts["readers"]["read_quantiles"][2] * classes.sum(axis=1) / classes.sum()
    observed = np.array([facts["readers"]["sensitivity_sd"], facts["readers"]["specificity_sd"]]) / 100
    spread = np.sqrt(observed**2 - rate * (1 - rate) / caseload)
    start = Population(ndtri(rate[0]), 0.25, 4, 0.01, ndtri(rate[1]), 0.15, 3, 0.5)
    free = [f"{kind}_{part}" for kind in ("cancer", "no_cancer") for part in ("mean", "spread", "sigma")]

    def misfit(values: np.ndarray) -> np.ndarray:
        model = replace(start, **dict(zip(free, values, strict=True))).readers(facts["readers"]["all"])
        mean = model.rates.mean(axis=1)
        modelled = [mean, model.rates.std(axis=1), 2 * (model.either.mean(axis=(1, 2)) - mean)]
        return np.log(np.concatenate(modelled) / np.concatenate([rate, spread, disagreement]))

    fitted = least_squares(misfit, [getattr(start, name) for name in free]).x
    return replace(start, **dict(zip(free, fitted, strict=True)))


def calibrate_victoria() -> Facts:
    mean, spread, thresholds = _fit_scores()
    outcomes = published("frazer2022")["current"]
    return {
        "scores": {name: {"mean": mean[i].tolist(), "spread": spread[i].tolist()} for i, name in enumerate(outcomes)},
        "thresholds": dict(zip(THRESHOLDS, thresholds.tolist(), strict=True)),
        "readers": asdict(_fit_readers()),
    }
