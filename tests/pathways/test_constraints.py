"""A search keeps its constraints with confidence, and does not flood the arbiter."""

import numpy as np
import pytest
from plain_programmes import Plain, settings_for
from scipy.stats import poisson

from doubleread.config.pathway import Pathway
from doubleread.pathways.constraints import Caution, usual_arbitration_limit
from doubleread.pathways.judging import judge
from doubleread.pathways.records import Programme
from doubleread.pathways.tuning import Tuner
from doubleread.results.estimates import Verdict

WORLD = Plain(prevalence=0.04)
TRIAGE, REPLACEMENT = ["clear", "standard"], ["ai_reader_no", "ai_reader_yes"]


def searched(cohort, routes, found_share=None, margins=None, **search):
    settings = settings_for({"p": {"routes": routes, "search": search, "found_share": found_share}}, margins)
    return judge(cohort, settings, "first").tuned["p"]


def drawn(size, seed, world=WORLD):
    rng = np.random.default_rng(seed)
    return world.cases(rng.random(size) < world.prevalence, rng, {"ai": 0.9})


@pytest.fixture(scope="module")
def everyone():
    return WORLD.cases(np.arange(200_000) < 50_000, np.random.default_rng(99), {"ai": 0.9})


@pytest.mark.parametrize("weight", [1, 10])
def test_a_loss_right_on_the_margin_passes_one_time_in_twenty(weight):
    caution, events = Caution(0.95, 0.02, 0.004, 0.3, (weight, 2 * weight)), np.arange(200)
    cancers = caution.finds_enough(weight * events, 0 * events, weight * 2500)
    others = caution.spares_enough(2 * weight * events, 0 * events, 2 * weight * 12_500)
    assert poisson.pmf(events, 50) @ np.transpose([cancers, others]) == pytest.approx([0.05, 0.05], abs=0.015)


def test_newly_flagged_cancers_make_up_for_losses_only_at_the_cautious_share():
    caution = Caution(0.95, 0.02, 0.004, 0.3, (1, 1))
    assert caution.finds_enough(np.array([300, 360]), np.array([1000, 1000]), 2500).tolist() == [True, False]


def test_a_stated_bound_holds_in_truth_where_the_estimates_alone_break_it(everyone):
    score = everyone["score:ai"][everyone["cancer"]]

    developments = [WORLD.cohort(drawn(4000, seed)).episodes for seed in range(30)]
    defaults = settings_for()
    tuners = [
        Tuner(each, Programme("disagreements", "first"), 1, defaults.detection, defaults.inference.margins)
        for each in developments
    ]

    def broken(confidence):
        search = {"goal": "fewest_recalls", "constraints": {"min_sensitivity": 0.8}, "confidence": confidence}
        pathway = Pathway(routes=["clear", "recall"], search=search | {"grid": 200})
        return sum((score > each.tune(pathway, "ai").thresholds.item()).mean() < 0.8 for each in tuners)

    assert broken(None) <= 4
    assert broken(0.5) >= 9


def test_a_stated_ceiling_is_kept_with_room_to_spare():
    cases = drawn(8000, 1)
    search = {"goal": "most_cancers", "constraints": {"max_recall_rate": 0.1}}
    threshold = searched(WORLD.cohort(cases, 0.5), ["clear", "recall"], **search).thresholds.item()
    assert 0.08 < (cases["score:ai"][:4000] > threshold).mean() <= 0.1 - 1.645 * np.sqrt(0.09 / 4000)


def test_too_few_cancers_to_be_sure_of_no_loss_give_no_thresholds():
    cohort = WORLD.cohort(drawn(4000, 1), 0.5)
    assert searched(cohort, TRIAGE, goal="fewest_reads").obstacle == Verdict.LITTLE_DEVELOPMENT
    assert not searched(cohort, TRIAGE, goal="fewest_reads", confidence=0.5).obstacle
    assert not searched(cohort, TRIAGE, goal="fewest_reads", found_share=1).obstacle
    assert not searched(cohort, TRIAGE, goal="fewest_reads", margins={"sensitivity": 0.1}).obstacle


def test_a_tighter_margin_on_false_recalls_makes_the_search_flag_fewer():
    cohort = WORLD.cohort(drawn(20_000, 1), 0.5)
    tight, loose = (
        searched(cohort, REPLACEMENT, goal="most_cancers", margins={"false_recalls": margin}).thresholds.item()
        for margin in (0.02, 0.5)
    )
    assert tight > loose


@pytest.mark.parametrize(("today", "limit"), [(0, 0.05), (0.03, 0.08), (0.1, 0.2), (0.3, 0.5), (0.6, 0.6)])
def test_the_usual_limit_on_arbitrations(today, limit):
    assert usual_arbitration_limit(today) == pytest.approx(limit)


@pytest.mark.parametrize(("stated", "found_share", "most"), [(None, None, 0.1), (0.3, None, 0.3), (None, 1, 0.5)])
def test_a_search_stops_at_the_limit_on_arbitrations(stated, found_share, most):
    cases = drawn(20_000, 1)
    constraints = {"max_recall_rate": 0.9, "max_arbitration_rate": stated}
    tuned = searched(WORLD.cohort(cases, 0.5), REPLACEMENT, found_share, goal="most_cancers", constraints=constraints)
    development = cases[:10_000]
    assert 0.04 < development["asked"].mean() < 0.05
    assert 0.8 * most < (development["first"] != (development["score:ai"] > tuned.thresholds.item())).mean() <= most
