"""Tables by subgroup, device or site, as they may be shared.

Anyone has the exact totals, so a blank alone protects nothing. Small levels are withheld with enough others to hide
them, every rate is made anew from rounded counts, and what rounding would still leave exact is dropped.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from doubleread.cohort import role_of
from doubleread.sharing.small_counts import is_small, rounded, rounded_from, unit

_CHANGES = ["difference", "difference_min", "difference_max"]  # under its own arbiter, and across the others
_MOST_SUMMED = 10
_PLACES = {"site", "device", "score_version"}


def shown_levels(size: np.ndarray, wrong: np.ndarray, allowed: np.ndarray, limit: int) -> np.ndarray:
    """The `allowed` levels with enough episodes right and wrong, less the smallest until the rest have enough too.

    Nil tells something of everyone in a level, so it is enough only where the total is nil.
    """
    sides = np.array([size - wrong, wrong])
    needed = np.where(sides.sum(axis=1, keepdims=True) > 0, limit, 0)
    shown = allowed & (sides >= needed).all(axis=0)
    for level in np.argsort(size, kind="stable"):
        if shown.all() or (sides[:, ~shown].sum(axis=1, keepdims=True) >= needed).all():
            break
        shown[level] = False
    return shown


def undoes_rounding(
    counts: np.ndarray, sizes: np.ndarray, block: np.ndarray, whole: float, limit: int, slack: int = 0
) -> bool:
    """Whether some `counts`, all at the same end of their rounding, add up to the `block`'s total and so are exact.

    They may be of any groupings, since a site can be the rest of the devices. Their levels' `sizes` must cover the
    `whole`, unless the other levels can only add to the sum, as where a triage only loses cancers. With a `slack`, it
    is enough to come that near.
    """
    for side, end in zip((-1, 1), rounded_from(rounded(counts, limit), limit), strict=True):
        at_end = sorted(np.flatnonzero(abs(counts - end) <= slack), key=lambda level: -sizes[level])[:_MOST_SUMMED]
        if not at_end:
            continue
        subsets = np.arange(1, 2 ** len(at_end))[:, None] >> np.arange(len(at_end)) & 1
        enough = (subsets @ sizes[at_end] >= whole) | (side * block <= 0).all()
        if (enough & (abs(subsets @ end[at_end] - block.sum()) <= slack)).any():
            return True
    return False


def undoes_by_subtraction(
    counts: np.ndarray, levels: np.ndarray, block: np.ndarray, others: list[np.ndarray], shown: np.ndarray, limit: int
) -> bool:
    """Whether the rows of a `block`, less those of one of the `others`, have an exact difference in a `shown` level.

    That is so where the rounded `counts`, (quantities, rows), lie just far enough apart to make up the difference in
    their totals. It would place a development set's one missed cancer, or the one more that a bolder pathway loses.
    """
    if not others:
        return False
    theirs, starts = np.concatenate(others), np.cumsum([0, *map(len, others[:-1])])
    row_of_level = np.full(len(levels), -1)
    row_of_level[levels[block]] = block
    ours = row_of_level[levels[theirs]]  # for each of their rows, the block's row of the same level
    in_both = (ours >= 0) & shown[ours] & shown[theirs]
    difference = counts[:, block].sum(axis=1, keepdims=True) - np.add.reduceat(counts[:, theirs], starts, axis=1)
    our_least, our_most = rounded_from(rounded(counts[:, ours], limit), limit)
    their_least, their_most = rounded_from(rounded(counts[:, theirs], limit), limit)
    for sign, apart in ((1, our_least - their_most), (-1, their_least - our_most)):
        gap = np.add.reduceat(np.where(in_both, np.maximum(apart, 0), 0), starts, axis=1)  # (quantities, others)
        if ((gap > 0) & (gap == sign * difference)).any():
            return True
    return False


def slack_of(groupings: pd.Series) -> dict[str, int]:
    """By grouping, how near to exact a change may not come. Sites, devices and versions can nest in ways that people
    know, and so can the test set in a ladder's episodes. Together those can rule out one more value.
    """
    places = {name for name in groupings.unique() if role_of(name) in _PLACES}
    return {name: int(name in places and len(places) > 1) for name in groupings.unique()}


def _gives_away(shown: np.ndarray, block: np.ndarray, limit: int, slack: int) -> bool:
    """Whether a `block` reveals a small or an exact count, beside the levels that would be `shown`.

    Both arrays have the rows size, wrong and each change, and a column for each level.
    """
    size, wrong, *changes = block.sum(axis=1)
    wrong_after = wrong - np.array(changes)
    if is_small(wrong_after, limit).any() or is_small(size - wrong_after, limit).any():
        return True
    rows = zip(shown, block, [0, 0, *[slack] * len(changes)], strict=True)
    return any(undoes_rounding(counts, shown[0], in_block, size, limit, near) for counts, in_block, near in rows)


def _from_rounded(table: pd.DataFrame, counts: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The table made anew from the rounded `counts`, with limits that hold the true ones wherever those lay before.

    A limit's reach from the estimate tells how many episodes changed. So it is rounded up, and is never less than the
    reach of a 95% score bound on `limit` episodes.
    """
    counts, step = rounded(counts, limit), unit(limit)
    size = counts["episodes"]
    shared = table[["name", "group", "level", "metric"]].assign(episodes=size, current=1 - counts["wrong"] / size)
    changes = counts[_CHANGES].div(size, axis=0).clip(lower=-shared["current"], axis=0)
    shared = shared.assign(value=shared["current"] + changes["difference"], difference=changes["difference"])
    for end, side in (("difference_low", -1), ("difference_high", 1)):
        reach = ((table[end] - table["difference"]).abs() * table["episodes"]).clip(lower=2 + 2 * np.sqrt(limit + 1))
        count = changes["difference"] * size + side * step * (np.ceil(reach / step) + 0.5)
        shared[end] = (count / (size - side * np.sign(count) * step / 2)).clip(-1, 1)
    return shared.assign(**changes)


def not_personal(table: pd.DataFrame, personal: Mapping[str, Collection[str]]) -> np.ndarray:
    """The rows whose level is not among the `personal` ones of its grouping. Those are withheld at any limit."""
    levels = zip(table["group"], table["level"], strict=True)
    return np.array([str(level) not in personal.get(group, ()) for group, level in levels], bool)


def safe_levels(table: pd.DataFrame, limit: int, personal: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """The table `subgroups`. A block is the levels of one grouping, for one pathway and metric. It is dropped if it
    would make a shown count exact, or if the pathway gets so few wrong (or right) that rounding could not hide where.
    """
    allowed = not_personal(table, personal)
    if limit < 2 or table.empty:
        return table[allowed]
    size, wrong = table["episodes"], ((1 - table["current"]) * table["episodes"]).rename("wrong")
    counts = pd.concat([size, wrong, table[_CHANGES].mul(size, axis=0)], axis=1).round()
    values, keep = counts.to_numpy(float).T, np.zeros(len(table), bool)
    earlier: dict[tuple, list[int]] = {}
    alike: dict[tuple, list[np.ndarray]] = {}  # other pathways' blocks of the same metric and grouping
    codes, slacks = pd.factorize(table["level"])[0], slack_of(table["group"])
    for (name, metric, grouping), rows in table.groupby(["name", "metric", "group"], sort=False).indices.items():
        shown = rows[shown_levels(values[0, rows], values[1, rows], allowed[rows], limit)]
        before, others = earlier.setdefault((name, metric), []), alike.setdefault((metric, grouping), [])
        if len(rows) == 1:  # a lone level has the whole cohort's counts
            keep[shown] = True
        elif not _gives_away(values[:, [*before, *shown]], values[:, rows], limit, slacks[grouping]):
            keep[shown] = True
            # A site that is left out may be shown all the same, as a device.
            keep[shown] = not undoes_by_subtraction(values, codes, rows, others, keep | bool(slacks[grouping]), limit)
            before.extend(shown[keep[shown]])
        others.append(rows)
    return _from_rounded(table[keep], counts[keep], limit)
