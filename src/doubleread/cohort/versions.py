"""Scores of several versions of an AI, put on one scale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE, Cohort


def _ranked(rows: pd.DataFrame, version: np.ndarray, weight: np.ndarray) -> pd.DataFrame:
    """Each score as the share of its version's non-cancers that it beats, ties counting half; NaN if there are none."""
    ranks, clear = {}, ~rows["cancer"].to_numpy()
    for column in [column for column in rows if column.startswith(SCORE)]:
        score, ranks[column] = rows[column].to_numpy(), np.full(len(rows), np.nan)
        for each in np.unique(version):
            own = (version == each) & ~np.isnan(score)
            if clear[own].any():
                place = np.unique(score[own], return_inverse=True)[1]
                at = np.bincount(place, (weight * clear)[own])
                ranks[column][own] = ((at.cumsum() - at / 2) / at.sum())[place]
    return rows.assign(**ranks)


def several_versions(cohort: Cohort) -> bool:
    return "score_version" in cohort.episodes and cohort.episodes["score_version"][cohort.scored].nunique() > 1


def on_one_scale(cohort: Cohort) -> Cohort:
    """The cohort, with its scores ranked within each version if it has several."""
    if not several_versions(cohort):
        return cohort
    episodes, breasts = cohort.episodes, cohort.breasts
    version, weight = episodes["score_version"].cat.codes.to_numpy(), episodes["weight"].to_numpy()
    if len(breasts):
        breasts = _ranked(breasts, version[breasts["episode"]], weight[breasts["episode"]]).dropna()
    return replace(cohort, episodes=_ranked(episodes, version, weight), breasts=breasts)
