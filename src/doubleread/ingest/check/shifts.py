"""A step in the non-cancers' scores over time that `score_version`, `device` and the mix of sites do not explain."""

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE, Cohort, version_column

_CENTILES = (0.5, 0.9, 0.96)
_STEP = 1.5  # the least ratio, between before and after, of the shares above a centile
_ORDINARY = 1.2  # the ratio that drift and seasons may give
_BEYOND_CHANCE, _BEYOND_ORDINARY = 4.5, 3  # in standard errors
_FEWEST_EPISODES, _FEWEST_ABOVE = 200, 10  # in a stratum; expected on either side


def _monthly(score: np.ndarray, weight: np.ndarray, month: np.ndarray, months: int) -> np.ndarray:
    """Episodes, and those above each centile, as effective counts: (2, centiles, months)."""
    counts = []
    for centile, edge in zip(_CENTILES, np.quantile(score, _CENTILES), strict=True):
        # Scores that tie on the edge go to whichever side leaves the share nearer.
        above = min(score > edge, score >= edge, key=lambda rows: abs(rows.mean() + centile - 1))
        spread = (above - np.average(above, weights=weight)) ** 2
        effective = weight * (weight * spread).sum() / max((weight**2 * spread).sum(), np.finfo(float).tiny)
        counts.append([np.bincount(month, counted, months) for counted in (effective, effective * above)])
    return np.array(counts).swapaxes(0, 1)


def _steps(counts: np.ndarray) -> np.ndarray:
    """The strength of a step before each month but the first, or 0 if it is not both clear and large.

    `counts` is (strata, 2, centiles, months). Before and after are compared within strata, by Mantel and Haenszel's
    method: in each stratum alone, and in all of them together.
    """
    running = counts.cumsum(axis=-1).swapaxes(0, 1)
    (size, above), (whole, all_above) = running[..., :-1], running[..., -1:].clip(1e-9)
    share, balance = all_above / whole, size * (whole - size) / whole
    parts = np.array(
        [
            above * (whole - size) / whole,
            (all_above - above) * size / whole,
            balance * share,
            balance * share * (1 - share),
        ]
    )
    before, after, expected, variance = np.concatenate([parts, parts.sum(axis=1, keepdims=True)], axis=1)
    strength = abs(before - after) / np.sqrt(variance.clip(1e-9))
    step = abs(np.log((before + 0.5) / (after + 0.5)))
    clear = (strength > _BEYOND_CHANCE) & (strength * (step - np.log(_ORDINARY)) > _BEYOND_ORDINARY * step)
    return np.where(clear & (step > np.log(_STEP)) & (expected >= _FEWEST_ABOVE), strength, 0).max(axis=(0, 1))


def _strata(episodes: pd.DataFrame, rows: np.ndarray, score: str) -> list[np.ndarray]:
    """The places among these `rows` of each version of this score, on each device and at each site."""
    keys = [
        episodes[key].cat.codes.to_numpy()[rows]
        for key in (version_column(episodes, score), "device")
        if key in episodes
    ]
    if "site" in episodes:  # Sites that are too small to judge alone are judged together.
        site = episodes["site"].cat.codes.to_numpy()[rows]
        size = pd.Series(rows).groupby([*keys, site]).transform("size").to_numpy()
        keys.append(np.where(size < _FEWEST_EPISODES, -1, site))
    return list(pd.Series(rows).groupby(keys).indices.values()) if keys else [np.arange(len(rows))]


def score_shifts(cohort: Cohort) -> dict[str, str]:
    """For each score that has one, the first month after its strongest step, as `2021-03`."""
    episodes, found = cohort.episodes, {}
    if "date" not in episodes or not cohort.scores:
        return {}
    rows = np.flatnonzero(episodes["in_pathways"] & ~episodes["cancer"] & episodes["date"].notna())
    month, months = pd.factorize(episodes["date"].to_numpy()[rows].astype("datetime64[M]").astype(int), sort=True)
    weight = episodes["weight"].to_numpy()[rows]
    for name in cohort.scores if len(months) > 1 else ():
        score = episodes[SCORE + name].to_numpy()[rows]
        scored = (stratum[~np.isnan(score[stratum])] for stratum in _strata(episodes, rows, name))
        counts = [
            _monthly(score[stratum], weight[stratum], month[stratum], len(months))
            for stratum in scored
            if len(stratum) >= _FEWEST_EPISODES
        ]
        if counts and (steps := _steps(np.array(counts))).any():
            found[name] = str(np.datetime64(int(months[steps.argmax() + 1]), "M"))
    return found
