"""What a pathway does to each group, as it may be shared: in the table `subgroup_cancers`, a ladder and a reason.

A change is given as the range that its rounding leaves, and never as a point. The ranges are made from the counts that
`subgroups` rounds too, since a second rounding of their sum or difference would narrow the first.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from doubleread.facts import Fact, Name
from doubleread.sharing.levels import not_personal, shown_levels, slack_of, undoes_by_subtraction, undoes_rounding
from doubleread.sharing.small_counts import rounded, unit

_KEYS = ["name", "group", "level"]
_AS_THEY_ARE = [*_KEYS, "judged_on", "cancers_veto", "false_recalls_veto", "cancer_margin", "recall_margin"]
# For each measure of a veto, the columns of today's count and of the change.
_COLUMNS = {"cancers": ("detected", "cancers_change"), "spared": ("false_recalls", "false_recalls_change")}


def _with_figures(
    table: pd.DataFrame,
    today: pd.Series,
    sizes: list[pd.Series],
    changes: list[pd.Series],
    allowed: np.ndarray,
    known: np.ndarray,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows may have their rounded `sizes`, given `today`'s count; and which of those the `changes` too.

    None may where totals would make one exact, also with other groupings and pathways, or the rows `known` already.
    """
    counts, levels = np.nan_to_num(np.round([today, *sizes, *changes])), pd.factorize(table["level"])[0]
    now, of_sizes, of_changes = counts[0], counts[1 : 1 + len(sizes)], counts[1 + len(sizes) :]
    large, safe = known.copy(), known.copy()
    blocks = table.groupby(["name", "group"], sort=False).indices
    names, slacks = table["name"].to_numpy(), slack_of(table["group"])
    for (name, group), rows in blocks.items():
        new = rows[shown_levels(now[rows], 0 * now[rows], allowed[rows], limit) & ~known[rows]]
        others = [theirs for key, theirs in blocks.items() if key[1] == group and key[0] != name]
        large[new], slack = True, slacks[group]
        large[new] = safe[new] = not undoes_by_subtraction(of_sizes, levels, rows, others, large | bool(slack), limit)
        shown = np.flatnonzero(safe & (names == name))
        terms = now[rows].sum(), limit, slack
        exact = any(undoes_rounding(count[shown], now[shown], count[rows], *terms) for count in of_changes)
        if exact or undoes_by_subtraction(of_changes, levels, rows, others, safe | bool(slack), limit):
            safe[new] = False
    return large, safe


def _ranges(table: pd.DataFrame, allowed: np.ndarray, subgroups: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Counts are rounded in episodes of the largest sampling weight, so that a heavy one does not pass for many."""
    half, found_share = unit(limit) / 2, table["found_share"].to_numpy()

    def known(metric: str) -> np.ndarray:
        rows = subgroups.loc[subgroups["metric"] == metric, _KEYS]
        return pd.MultiIndex.from_frame(table[_KEYS]).isin(pd.MultiIndex.from_frame(rows))

    def span(count: pd.Series) -> np.ndarray:
        """The two ends of each count's rounding, (2, rows)."""
        return rounded(count.round(), limit).to_numpy() + np.array([[-half], [half]])

    def ends(count: pd.Series) -> np.ndarray:
        """Its `span`. A grouping's total is no secret, and bounds a count that is never negative."""
        block = count.groupby([table["name"], table["group"]])
        one_way = block.transform("min") > -1e-9
        return np.clip(span(count), np.where(one_way, 0, -np.inf), np.where(one_way, block.transform("sum"), np.inf))

    def columns(name: str, limits: np.ndarray, weight: pd.Series, shown: np.ndarray) -> dict[str, pd.Series]:
        return {f"{name}_{end}": (weight * limits[place]).where(shown) for place, end in enumerate(("min", "max"))}

    weight = table["cancer_weight"]
    size, detected, lost, gained = (
        table[column] / weight for column in ("cancers", "detected", "cancers_lost", "cancers_gained")
    )
    net_flags = gained / found_share - lost
    large, safe = _with_figures(
        table, detected, [size, size - detected], [lost, net_flags], allowed, known("sensitivity"), limit
    )
    about = (rounded(size.round(), limit) - rounded((size - detected).round(), limit)).to_numpy()
    losses, most = ends(lost), gained.groupby([table["name"], table["group"]]).transform("sum").to_numpy()
    flags = span(net_flags)
    gains = np.clip(found_share * (flags + losses), 0, most)
    change = found_share * flags - (1 - found_share) * losses[::-1]
    shared = columns("detected", np.maximum([about - 2 * half, about + 2 * half], limit), weight, large)
    shared |= columns("cancers_lost", losses, weight, safe) | columns("cancers_gained", gains, weight, safe)
    shared |= columns("cancers_change", np.clip(change, gains[0] - losses[1], gains[1] - losses[0]), weight, safe)

    weight = table["other_weight"]
    today, added = table["false_recalls"] / weight, table["false_recalls_change"] / weight
    _, safe = _with_figures(table, today, [today], [today, added], allowed, known("specificity"), limit)
    shared |= columns("false_recalls", ends(today), weight, safe)
    return pd.DataFrame(shared | columns("false_recalls_change", span(added), weight, safe))


def safe_changes(
    table: pd.DataFrame, subgroups: pd.DataFrame, limit: int, personal: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """`subgroup_cancers` with a `_min` and a `_max` in place of each count, beside the shared `subgroups`.

    A level that vetoes keeps its name even with no figure, if it has `limit` episodes and is not `personal`.
    """
    allowed = not_personal(table, personal)
    if limit < 2 or table.empty:
        return table[allowed]
    ranges = _ranges(table, allowed, subgroups, limit)
    named = table["cancers_veto"].notna() & (table["cancers"] >= limit * table["cancer_weight"])
    named |= table["false_recalls_veto"].notna() & (table["others"] >= limit * table["other_weight"])
    return table[_AS_THEY_ARE].join(ranges)[ranges.notna().any(axis=1) | (named & allowed)]


def safe_ladder(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    """No counts from the first step at which a group holds a ladder down.

    The group's losses pass the margin just there, so one more loss in all would tell how many it has.
    """
    held = (table["vetoed"] & (table["cancers_lost"] <= table["acceptable"])).groupby(table["name"]).cummax()
    blank = held & (limit > 1)
    return table.assign(**{column: table[column].mask(blank) for column in ("cancers_lost", "cancers_lost_high")})


def _safe_harm(harm: Fact, veto: Fact, changes: pd.DataFrame, limit: int) -> Fact:
    fields: dict[str, Any] = harm.fields | {"harm": Fact("some"), "today": Name(None)}
    key = [veto.fields["name"], fields["group"].text, fields["level"].text]
    rows = changes[(changes[_KEYS] == key).all(axis=1)].to_dict("records")
    if not rows:
        return Fact(harm.kind, **fields | {"level": Name(None)})
    today, change = (np.array([rows[0][f"{name}_min"], rows[0][f"{name}_max"]]) for name in _COLUMNS[fields["measure"]])
    if not np.isnan(today).any():
        fields["today"] = Fact("about", count=rounded(today.mean(), limit))
        if veto.kind == "held_down":  # at a higher step than the table's, and one whose total is withheld
            change = rounded(harm.fields["harm"].value, limit) + np.array([-0.5, 0.5]) * unit(limit)
    if not np.isnan(change).any() and not np.isnan(today).any():
        least, most = change if veto.kind == "held_down" or fields["measure"] == "spared" else -change[::-1]
        fields["harm"] = Fact("between", least=max(np.floor(least), 1), most=np.ceil(most))
    return Fact(harm.kind, **fields)


def safe_vetoes(facts: Fact | list[Fact], changes: pd.DataFrame, limit: int) -> Fact | list[Fact]:
    """The facts, with no more on a vetoing group than the shared table of `changes` has."""
    if isinstance(facts, list):
        return [safe_vetoes(fact, changes, limit) for fact in facts]  # type: ignore[misc]
    if not isinstance(facts, Fact) or facts.kind not in ("vetoed", "held_down") or limit < 2:
        return facts
    harms = [_safe_harm(harm, facts, changes, limit) for harm in facts.fields["harms"]]
    return Fact(facts.kind, **facts.fields | {"harms": harms})
