"""Which levels are shared, and with what figures."""

import numpy as np
import pandas as pd
import pytest

from doubleread.results.catalogue import TABLES
from doubleread.sharing.levels import safe_levels, undoes_by_subtraction
from doubleread.sharing.small_counts import is_small, rounded, rounded_from

SPEC = TABLES["subgroups"]


def block(levels, group="area", name="p", reach=(6, 7)):
    """From each level's cancers, those that the programme missed, and the change in those found."""
    rows = []
    for level, (size, wrong, change) in levels.items():
        counts = [size - wrong, size - wrong + change, change, change - reach[0], change + reach[1], change, change]
        rows.append((name, group, level, "sensitivity", size, *np.divide(counts, size)))
    return pd.DataFrame(rows, columns=SPEC.columns)


def kept(*blocks, limit=10):
    return safe_levels(pd.concat(blocks, ignore_index=True), limit, {})["level"].tolist()


@pytest.mark.parametrize(("limit", "unit"), [(2, 6), (3, 6), (4, 8), (5, 5), (10, 10), (11, 11)])
def test_the_bounds_of_a_rounded_count_are_those_of_all_that_round_to_it(limit, unit):
    counts = np.arange(-5 * unit, 5 * unit + 1)
    shown = rounded(counts, limit)
    assert (shown % unit == 0).all() and (2 * abs(shown - counts) <= unit).all() and (shown == -shown[::-1]).all()
    assert not np.signbit(shown[shown == 0]).any()
    for value in unit * np.arange(-2, 3):
        assert rounded_from(np.array(value), limit).tolist() == counts[shown == value][[0, -1]].tolist()
    assert counts[is_small(counts, limit)].tolist() == [*range(1 - limit, 0), *range(1, limit)]


@pytest.mark.parametrize("small", [(9, 3, 0), (42, 9, 0), (42, 33, 0), (42, 0, 0), (42, 42, 0)])
def test_a_small_or_nil_count_takes_the_next_smallest_level_with_it(small):
    assert kept(block({"large": (501, 101, 0), "small": small, "medium": (101, 21, 0)})) == ["large"]


def test_levels_go_until_the_withheld_ones_are_enough_together():
    tiny = {"a": (8, 5, 0), "b": (12, 5, 0)}
    assert kept(block(tiny | {"c": (501, 101, 0), "d": (20, 10, 0)})) == ["c", "d"]
    assert kept(block(tiny | {"b": (11, 5, 0), "c": (501, 101, 0), "d": (20, 10, 0)})) == ["c"]
    assert kept(block({"a": (8, 5, 0), "c": (501, 101, 0)})) == []


def test_nil_is_shown_where_the_total_is_nil_as_with_no_follow_up():
    assert kept(block({"a": (31, 0, -11), "b": (52, 0, -2)})) == ["a", "b"]
    assert kept(block({"a": (31, 0, -11), "b": (52, 0, -2), "c": (3, 0, 0)})) == ["b"]
    assert kept(block({"a": (31, 1, -11), "b": (52, 0, -2)})) == []


@pytest.mark.parametrize("limit", [0, 1])
def test_nothing_changes_where_the_limit_is_off(limit):
    table = block({"a": (501, 101, 3), "b": (3, 1, 1)})
    assert safe_levels(table, limit, {}).equals(table)
    assert kept(table, limit=2) == []


def test_rates_are_made_from_rounded_counts():
    table = block({"a": (104, 26, -7), "b": (202, 51, 1)}, reach=(11, 3)).assign(difference_max=[0.2, 0.0])
    table["difference_min"] = [-0.3, 0.0]
    shared = safe_levels(table, 10, {}).iloc[0, 4:].to_dict()
    ends = {"difference_low": -35 / 95, "difference_high": 5 / 95, "difference_min": -0.3, "difference_max": 0.2}
    assert shared == pytest.approx({"episodes": 100, "current": 0.7, "value": 0.6, "difference": -0.1} | ends)


def test_shared_intervals_hold_the_true_ones_and_rates_stay_rates():
    rng, shown = np.random.default_rng(0), 0
    for _ in range(100):
        size = rng.integers(20, 80, 3)
        wrong = rng.integers(10, size - 9)
        table = block(dict(enumerate(zip(size, wrong, rng.integers(wrong - size, wrong + 1), strict=True))))
        table[["difference_low", "difference_high"]] = table[["difference_low", "difference_high"]].clip(-1, 1)
        shared = safe_levels(table, 10, {})
        true, shown = table.loc[shared.index], shown + len(shared)
        assert shared["difference_low"].between(-1, true["difference_low"]).all()
        assert shared["difference_high"].between(true["difference_high"], 1).all()
        assert shared["value"].between(-1e-9, 1 + 1e-9).all()
    assert shown > 200


@pytest.mark.parametrize(
    ("limit", "reach", "count"), [(5, 1, 12.5), (6, 1, 15), (7, 1, 17.5), (8, 1, 12), (5, 11, 17.5)]
)
def test_an_interval_s_reach_does_not_tell_a_few_changed_episodes_from_none(limit, reach, count):
    shared = safe_levels(block({"a": (840, 280, 0)}, reach=(reach, reach)), limit, {}).iloc[0]
    assert shared["difference_high"] == -shared["difference_low"] == pytest.approx(count / (840 - limit / 2))


@pytest.mark.parametrize(
    ("changes", "safe"),
    [
        *[(each, False) for each in [(4, 4), (-4, -4), (5, 0), (-5, 0), (4, -5), (-4, 5), (14, 4, 24)]],
        *[(each, True) for each in [(4, 3), (4, 0), (-4, 0), (6, 0), (4, -4), (5, 1, -1), (-5, 1, -1), (0, 0)]],
    ],
)
def test_a_block_goes_if_its_total_would_make_its_changes_exact(changes, safe):
    levels = {number: (301, 101, change) for number, change in enumerate(changes)}
    other = block(levels | {0: (301, 101, 2)}, name="other")
    assert kept(block(levels), other) == [*levels] * (1 + safe)


@pytest.mark.parametrize("levels", [[(104, 31, 0), (94, 31, 0)], [(101, 35, 0), (91, 25, 0)]])
def test_a_block_goes_if_its_total_would_make_its_sizes_or_misses_exact(levels):
    assert kept(block(dict(enumerate(levels)))) == []


def test_of_two_groupings_that_together_give_exact_counts_the_second_goes():
    sites = {"s0": (201, 61, 4), "s1": (101, 31, 1), "s2": (101, 31, 3)}
    devices = {"d0": (101, 31, 1), "d1": (100, 30, 3), "d2": (202, 62, 4)}
    assert kept(block(sites, "site"), block(devices, "device")) == [*sites]
    assert kept(block(sites, "site"), block(devices, "device", "other")) == [*sites, *devices]
    too_few = devices | {"d1": (101, 30, 3), "d2": (201, 62, 4)}
    assert kept(block(sites, "site"), block(too_few, "device")) == [*sites, *devices]


def test_counts_that_undo_the_rounding_are_found_among_many_others_at_its_ends():
    ages = {f"a{number}": (41, 11, 4 if number < 11 else 0) for number in range(21)}
    sites = {"s0": (430, 111, 44), "s1": (431, 120, 0)}
    assert kept(block(ages, "age"), block(sites, "site")) == [*ages, *sites]
    ages = {name: (size, wrong, change or -2) for name, (size, wrong, change) in ages.items()} | {"a20": (41, 11, 2)}
    sites = {"s0": (430, 111, 24), "s1": (431, 120, 4)}
    assert kept(block(ages, "age"), block(sites, "site")) == [*ages]


def test_a_lone_level_is_the_whole_cohort_and_takes_nothing_with_it():
    halves = block({"a": (102, 32, 2), "b": (102, 33, 2)})
    assert kept(block({"all": (204, 65, 4)}, "unit"), halves) == ["all", "a", "b"]
    assert kept(block({"all": (204, 5, 4)})) == []


@pytest.mark.parametrize(
    ("changes", "safe"), [((21, 23), False), ((22, 23), True), ((-78, -78), False), ((-79, -78), True)]
)
def test_a_block_goes_if_the_pathway_gets_only_a_few_wrong_or_right(changes, safe):
    assert kept(block({"a": (101, 22, changes[0]), "b": (101, 23, changes[1])})) == ["a", "b"] * safe


def test_a_column_that_is_not_made_anew_from_rounded_counts_stays_at_home():
    table = block({"a": (301, 101, 0), "b": (301, 101, 0)})
    assert list(safe_levels(table.assign(lost=[17, 2]), 10, {})) == SPEC.columns


def exact_by_subtraction(counts, levels, ours, theirs, shown, limit):
    """The slow twin of `undoes_by_subtraction`, for one quantity and one other block."""
    least, most = rounded_from(rounded(counts, limit), limit)
    for larger, smaller in ((ours, theirs), (theirs, ours)):
        pairs = [(a, b) for a in larger for b in smaller if levels[a] == levels[b] and shown[a] and shown[b]]
        if 0 < sum(max(least[a] - most[b], 0) for a, b in pairs) == counts[larger].sum() - counts[smaller].sum():
            return True
    return False


def test_all_other_pathways_at_once_give_away_what_they_do_one_by_one():
    rng, answers = np.random.default_rng(0), []
    for _ in range(300):
        parts = [rng.permutation(4)[: rng.integers(2, 5)] for _ in range(4)]
        levels = np.concatenate(parts)
        ours, *others = np.split(np.arange(len(levels)), np.cumsum([len(part) for part in parts[:-1]]))
        counts, shown = rng.choice([0, 4, 5, np.nan], (2, len(levels)), p=[0.3, 0.33, 0.33, 0.04]), levels != 3
        slow = any(exact_by_subtraction(row, levels, ours, other, shown, 10) for row in counts for other in others)
        assert undoes_by_subtraction(counts, levels, ours, others, shown, 10) == slow
        answers.append(slow)
    assert 20 < sum(answers) < 280
