"""Withhold what would reveal a count under the limit, directly or by subtraction."""

import numpy as np
import pandas as pd

_SLACK = 1e-6


def _small(counts: pd.Series, limit: int) -> pd.Series:
    return (counts > _SLACK) & (counts < limit - _SLACK)


def _rounded(counts: pd.Series, limit: int) -> pd.Series:
    return (counts / limit).round() * limit


def _safe(counts: np.ndarray, limit: int) -> np.ndarray:
    """For rows of (episodes, right under the current pathway, right under each other pathway ...).

    A recorded count must reach the limit, on both sides. A pathway's may also be nil, as where it clears everyone.
    """
    sides = np.stack([counts[..., 1:], counts[..., :1] - counts[..., 1:]])
    enough = sides >= limit - _SLACK
    return np.asarray(enough[..., 0].all(axis=0) & (enough | (sides < _SLACK)).all(axis=(0, -1)))


def safe_subgroups(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Drop a level's rows for a metric if they imply a small count, and then the next smallest levels of that group
    until the dropped ones together are safe too, since the totals give their sum away.
    """
    if not limit or table.empty:
        return table
    keep = pd.Series(True, table.index)
    for _, part in table.groupby(["group", "metric"]):
        first = part.drop_duplicates("level").set_index("level").sort_values("episodes", kind="stable")
        shares = part.pivot(index="level", columns="name", values="value").loc[first.index]
        counts = np.column_stack([np.ones(len(first)), first["current"], shares]) * first[["episodes"]].to_numpy()
        dropped = ~_safe(counts, limit)
        while dropped.any() and not dropped.all() and not _safe(counts[dropped].sum(axis=0), limit):
            dropped[np.argmin(dropped)] = True
        keep[part.index] = ~part["level"].isin(first.index[dropped])
    # Rounding blunts subtraction between groupings that overlap, such as a site and its one large device.
    kept = table[keep].assign(episodes=_rounded(table["episodes"][keep], limit))
    rates = kept.columns[kept.columns.get_loc("current") :]
    kept[rates] = kept[rates].round(3).where(kept["metric"] == "sensitivity", kept[rates].round(4), axis=0)
    return kept


def safe_data_check(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Small counts of episodes become blanks, and the counts beside them are rounded to multiples of the limit."""
    counts = table["name"].isin(["outcomes", "split", "contradictions", "files"]) | (table["metric"] == "cancers")
    small = counts & _small(table["value"], limit)
    beside = counts & table["name"].isin(table["name"][small])
    return table.assign(value=table["value"].mask(beside, _rounded(table["value"], limit or 1)).mask(small))


def safe_exclusions(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Likewise for each column of an exclusion flow."""
    table = table.copy()
    for column, running in (("episodes", "remaining"), ("cancers", "remaining_cancers")):
        if (small := _small(table[column], limit)).any():
            both = [each for each in (column, running) if each in table]
            table[both] = _rounded(table[both], limit)
            table[column] = table[column].mask(small)
    return table
