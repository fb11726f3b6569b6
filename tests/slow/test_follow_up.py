"""Late outcomes, missing scores, shifted scores and paired areas, over many programmes with a known truth."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from builders import two_scores
from programmes import (
    END,
    WORLD,
    cut_off,
    estimated,
    fall_found,
    saved,
    scored_over_time,
    true_difference,
    with_failures,
)

from doubleread.ingest.check.shifts import score_shifts
from doubleread.scores.areas import Contrast, area_rows

pytestmark = pytest.mark.slow

SIZES = list(product((20_000, 100_000, 500_000), (3, 5, 10)))
PROGRAMMES = 60


@pytest.mark.parametrize("changes", [{}, {"growth": 0.3}, {"drift": -0.1}, {"missed": 0.05}], ids=str)
def test_complete_follow_up_hardly_ever_stops(changes):
    rng = np.random.default_rng(1)
    stops = [fall_found(size, years, rng, **changes)[0] is not None for size, years in SIZES for _ in range(100)]
    print(f"\ncomplete follow-up, {changes}: {sum(stops)} of {len(stops)} stop")
    assert np.mean(stops) < 0.01


@pytest.mark.parametrize(("size", "years"), SIZES)
def test_outcomes_that_end_with_the_screens_stop_and_the_proposal_mends_sensitivity(size, years):
    rng = np.random.default_rng(2)
    found = [fall_found(size, years, rng, lag=0) for _ in range(100)]
    true = END - pd.DateOffset(months=24)
    errors = [(pd.Timestamp(fall.setting.last_day) - true).days / 30.4 for fall, *_ in found if fall]
    near, (before, after) = np.mean(np.abs(errors) < 3.5), np.nanmean([each[1:] for each in found], axis=0)
    print(
        f"\n{size:,} over {years} years: {len(errors)}% stop, {near:.0%} of those within 3 months; "
        f"sensitivity {before:.1%}, then {after:.1%}, for a true 78.0%"
    )
    assert after < before
    if size >= 100_000:
        assert len(errors) >= 80
        assert near >= 0.8
        assert after == pytest.approx(0.78, abs=0.01)


def coverage(title, found, truth):
    change, low, high, sensitivity = np.array(found).T
    covered = np.mean((low <= truth) & (truth <= high))
    print(
        f"\n{title}: {100 * change.mean():+.2f} (SE {100 * change.std() / len(change) ** 0.5:.2f}) points for a true "
        f"{100 * truth:+.2f}, covered in {covered:.0%}; the programme's sensitivity is {sensitivity.mean():.1%}"
    )
    return covered, abs(change.mean() - truth)


def test_with_late_outcomes_cut_off_the_interval_holds_the_truth(tmp_path):
    rng, mended, former = np.random.default_rng(3), [], []
    truth = np.mean([true_difference(WORLD.episodes(2_000_000, rng)) for _ in range(10)])
    for _ in range(PROGRAMMES):
        file = saved(cut_off(WORLD.episodes(100_000, rng), 4, rng), tmp_path / "extract.csv")
        mended.append(estimated(file, follow_up={"until": END.date(), "months": 24}))
        former.append(estimated(file, follow_up="complete"))
    covered, error = coverage("late outcomes, follow_up set", mended, truth)
    assert covered >= 0.9
    assert error < coverage("late outcomes, taken as complete", former, truth)[1]


def test_with_scores_missing_on_hard_cases_the_interval_holds_the_truth(tmp_path):
    rng, mended, former = np.random.default_rng(4), [], []
    truth = np.mean([true_difference(with_failures(WORLD.episodes(2_000_000, rng), rng)) for _ in range(10)])
    for _ in range(PROGRAMMES):
        file = saved(with_failures(WORLD.episodes(100_000, rng), rng), tmp_path / "extract.csv")
        mended.append(estimated(file))
        former.append(estimated(file, unscored="exclude", accept_exclusions="no_score"))
    covered, error = coverage("unscored go the standard way", mended, truth)
    assert covered >= 0.9
    assert error < coverage("unscored are left out", former, truth)[1]


def test_stable_scores_hardly_ever_shift():
    rng = np.random.default_rng(5)
    kinds = [
        {},
        {"shift": lambda ago, _: 0.015 * ago + 0.05 * np.sin(2 * np.pi * ago)},
        {"new_device": lambda ago: 0.05 + 0.9 * (ago < 2)},
    ]
    sizes = [(5_000, 3), (20_000, 10), (100_000, 5)] * 50 + [(500_000, 10), (2_000_000, 3)] * 2
    found = [bool(score_shifts(scored_over_time(*size, rng, **kind))) for kind in kinds for size in sizes]
    print(f"\nstable scores: {sum(found)} of {len(found)} shift")
    assert np.mean(found) < 0.01


@pytest.mark.parametrize("size", [20_000, 100_000])
def test_a_step_that_nearly_doubles_the_highest_scores_is_found_and_dated(size):
    rng = np.random.default_rng(6)
    found = [score_shifts(scored_over_time(size, 4, rng, lambda ago, _: 0.3 * (ago < 1))).get("ai") for _ in range(50)]
    near = sum(month in ("2023-12", "2024-01", "2024-02") for month in found)
    print(f"\na step of 0.3 SD in {size:,}: {sum(map(bool, found))} of 50 found, {near} within a month")
    assert near >= 40


@pytest.mark.parametrize(("cancers", "correlation"), list(product((15, 50, 150, 500), (0.5, 0.99, 0.999))))
def test_the_interval_for_a_difference_in_auc_covers(cancers, correlation):
    rng, found = np.random.default_rng(7), []
    for _ in range(200):
        episodes, truth = two_scores(cancers, correlation, rng)
        _, row = area_rows(episodes, ["ai", "other"], {"auc": Contrast()}, 300, 0.95, rng)
        found.append([row["difference"], row["difference_low"], row["difference_high"]])
    change, low, high = np.array(found).T
    covered, width = np.mean((low <= truth) & (truth <= high)), np.mean(high - low) / (3.92 * change.std())
    print(f"\n{cancers} cancers, correlation {correlation}: covers {covered:.1%}, {width:.1f} times the ideal width")
    assert covered >= 0.9
