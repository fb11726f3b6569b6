"""A score's ROC curves, its points that match the human readers, and its deciles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE
from doubleread.results.tables import Row, Tables, table_of
from doubleread.scores.areas import ROC_CONTRASTS
from doubleread.scores.thresholds import score_at
from doubleread.stats.roc import rank_bins, roc_curve, thinned

CURVE_POINTS = 300
_ROUNDING = 1e-12


def _curves(episodes: pd.DataFrame, name: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    bins = rank_bins(episodes[SCORE + name].to_numpy(), episodes["cancer"].to_numpy())
    weight, curves = episodes["weight"].to_numpy(), {}
    for metric, contrast in ROC_CONTRASTS.items():
        positive, negative = contrast.classes(episodes)
        if positive.any() and negative.any():
            curves[metric] = roc_curve(bins, weight * positive, weight * negative)
    return curves


def _matched_rows(name: str, fpr: np.ndarray, tpr: np.ndarray, humans: pd.DataFrame) -> Iterator[Row]:
    """The best points that a threshold can reach with no less specificity, or no less sensitivity, than a human's."""
    for human in humans.itertuples():
        for matched, point in (
            ("specificity", np.searchsorted(fpr, 1 - human.specificity + _ROUNDING, "right") - 1),
            ("sensitivity", np.searchsorted(tpr, human.sensitivity - _ROUNDING)),
        ):
            found = {"sensitivity": tpr[point], "specificity": 1 - fpr[np.searchsorted(tpr, tpr[point])]}
            # With tied scores, the only threshold that qualifies may be to recall nobody, or everybody.
            if min(found.values()) > _ROUNDING:
                yield {"score": name, "against": human.who, "matched": matched, **found}


def curve_tables(episodes: pd.DataFrame, scores: list[str], humans: pd.DataFrame) -> Tables:
    """The tables `roc_curves` and `matched_points`. `humans` has who, sensitivity and specificity on the `episodes`."""
    points = []
    matched: list[Row] = []
    for name in scores:
        curves = _curves(episodes, name)
        for metric, (fpr, tpr) in curves.items():
            points += [(name, metric, fpr[i], tpr[i]) for i in thinned(fpr, tpr, CURVE_POINTS)]
        matched += _matched_rows(name, *curves["auc"], humans)
    return {
        "roc_curves": table_of("roc_curves", points),
        "matched_points": table_of("matched_points", matched),
    }


def decile_table(episodes: pd.DataFrame, scores: list[str]) -> pd.DataFrame:
    """Each outcome's share in each tenth of all the scores, and its mean tenth. Tied scores share the lowest."""
    weight, outcome = episodes["weight"].to_numpy(), episodes["outcome"].cat
    codes, rows = outcome.codes.to_numpy().astype(int), []
    for name in scores:
        score = episodes[SCORE + name].to_numpy()
        cell = 10 * codes + np.searchsorted(score_at(score, weight, np.arange(1, 10) / 10), score)
        counts, totals = (np.bincount(cell, w, 10 * len(outcome.categories)).reshape(-1, 10) for w in (None, weight))
        for kind in np.flatnonzero(totals.sum(axis=1)):
            shares = totals[kind] / totals[kind].sum()
            mean = shares @ np.arange(1, 11)
            rows += [(name, outcome.categories[kind], i + 1, counts[kind, i], shares[i], mean) for i in range(10)]
    return table_of("score_deciles", rows)
