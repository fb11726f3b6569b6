from itertools import combinations_with_replacement
from typing import get_args

import literal
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doubleread.config import vocabulary
from doubleread.config.load import settings_with
from doubleread.config.pathway import ArbiterRates, Search
from doubleread.config.settings import Costs
from doubleread.pathways import enumeration
from doubleread.pathways.arbiters import imputer
from doubleread.pathways.engine import Plan, replay
from doubleread.pathways.metrics import METRICS, cost_metric
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import ROUTES, STANDARD, has_extra_read, routes_named
from doubleread.pathways.sample import Sample
from doubleread.pathways.search import search_thresholds
from doubleread.pathways.tuning import Tuner
from doubleread.scores.thresholds import Scores

SHARE, SPARED = 0.4, 0.3
KEYS = (*literal.COUNTS, "lost", "newly_flagged", "confirmed")
COSTS = Costs(read=10, arbitration=25, assessment=400)
routes = st.lists(st.sampled_from(list(ROUTES)), min_size=2, max_size=4).map(tuple)
arbiters = st.sampled_from([*get_args(vocabulary.ArbiterName)[1:], ArbiterRates(cancer=0.7, no_cancer=0.2)])
programmes = st.builds(
    Programme, st.sampled_from(get_args(vocabulary.Arbitration)), st.sampled_from(["first", "random"])
)
seeds = st.integers(0, 2**32 - 1)


def unruly_episodes(seed, size=30):
    """Tied and missing scores, weights, missing third and extra reads, and records that contradict each other.

    One set in five is read by one reader.
    """
    rng = np.random.default_rng(seed)
    outcome = np.append(
        ["normal", "interval"], rng.choice(["normal", "benign", "screen_detected", "interval"], size - 2)
    )
    frame = pd.DataFrame({column: rng.integers(2, size=size) for column in ("recall_1", "recall_2", "final_recall")})
    frame = frame.assign(
        outcome=pd.Categorical(outcome, vocabulary.OUTCOMES),
        cancer=np.isin(outcome, ["screen_detected", "interval"]),
        recall_3=np.where(rng.random(size) < rng.random() ** 3, rng.integers(2, size=size), -1),
        arbitrated=rng.random(size) < rng.random() ** 3,
        weight=rng.choice([1, 2, 3.5], size),
        **{"score:ai": np.append([2, 3], rng.choice([1, 2, 3, 4, 5, np.nan], size - 2))},
        extra_read=np.where(rng.random(size) < rng.random() ** 2, rng.integers(2, size=size), -1),
    )
    return frame.drop(columns="recall_2") if rng.random() < 0.2 else frame


def engine(frame, routes, thresholds, arbiter, programme):
    bands = Scores.of(frame, "ai").bands(np.array([thresholds], dtype=float))
    plan = Plan((*routes_named(routes), STANDARD), bands[None], "ai", imputer(arbiter), SHARE)
    totals = replay(Sample.of(frame, programme), {"p": plan}).course("p").totals
    return {name: metric(totals)[0] for name, metric in METRICS.items()} | {"cost": cost_metric(COSTS)(totals)[0]}


@settings(max_examples=250, deadline=None, derandomize=True)
@given(seeds, routes, st.lists(st.integers(0, 6), min_size=3, max_size=3), arbiters, programmes)
def test_the_engine_equals_a_literal_replay(seed, routes, cuts, arbiter, programme):
    frame, thresholds = unruly_episodes(seed), sorted(cuts[: len(routes) - 1])
    found = engine(frame, routes, thresholds, arbiter, programme)
    *expected, lost, newly_flagged, confirmed = literal.replay(frame, routes, thresholds, arbiter, programme, keys=KEYS)
    assert [found[metric] for metric in literal.COUNTS] == pytest.approx(expected)
    tp, fp, reads, arbitrations = expected
    detected = frame.query("outcome == 'screen_detected' and final_recall == 1")["weight"].sum()
    assert [found[f"cancers_{what}"] for what in ("lost", "gained", "found")] == pytest.approx(
        [lost, SHARE * newly_flagged + confirmed, detected - lost + SHARE * newly_flagged + confirmed]
    )
    cost = 10 * (reads - arbitrations) + 25 * arbitrations + 400 * (tp + fp)
    assert found["cost"] == pytest.approx(cost)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(seeds, routes, arbiters, programmes)
def test_a_weight_of_two_equals_a_repeated_row(seed, routes, arbiter, programme):
    frame, thresholds = unruly_episodes(seed), [2, 3, 4][: len(routes) - 1]
    repeated = pd.concat([frame, frame[::3]], ignore_index=True)
    frame.loc[::3, "weight"] *= 2
    weighted = engine(frame, routes, thresholds, arbiter, programme)
    assert weighted == pytest.approx(engine(repeated, routes, thresholds, arbiter, programme), nan_ok=True)


def brute_force(frame, routes, grid, arbiter, programme, search, share):
    """The goal's value at each qualifying set of grid points."""
    cancers, total = frame["weight"][frame["cancer"]].sum(), frame["weight"].sum()
    now = literal.replay(frame, ["standard"], [], arbiter, programme)
    values = {}
    for points in combinations_with_replacement(range(len(grid)), len(routes) - 1):
        thresholds = grid[list(points)]
        tp, fp, reads, arbitrations, lost, new, confirmed = literal.replay(
            frame, routes, thresholds, arbiter, programme, keys=KEYS
        )
        gain = tp - now[0] if share == 1 else share * new + confirmed - lost
        no_loss = gain >= -1e-9, fp <= now[1] + 1e-9
        value, allowed = {
            "youden": (gain / cancers - fp / (total - cancers), all(no_loss)),
            "most_cancers": (gain, tp + fp <= now[0] + now[1] + 1e-9),
            "more_cancers": (gain, fp <= now[1] + SPARED / 2 * (total - cancers) + 1e-9),
            "fewest_recalls": (-tp - fp, no_loss[0]),
            "fewest_reads": (-reads, all(no_loss)),
            "lowest_cost": (-10 * reads - 15 * arbitrations - 400 * (tp + fp), all(no_loss)),
        }[search.goal]
        taken = {routes[(score > thresholds).sum()] for score in frame["score:ai"].dropna()}
        open_bands = {route for route, width in zip(routes, np.diff([0, *points, len(grid) - 1]), strict=True) if width}
        unseen = search.constraints.human_sees_all and open_bands & {"clear", "recall"}
        today = now[3] / total
        usual = 0.5 if share == 1 else min(max(2 * today, today + 0.05), 0.5)
        cap = search.constraints.max_arbitration_rate or max(today, usual)
        if any("extra" in route for route in routes) and reads > now[2] + 0.05 * total + 1e-9:
            continue
        if allowed and taken != {"standard"} and not unseen and arbitrations <= cap * total + 1e-9:
            values[points] = value
    return values


searches = st.builds(
    Search,
    goal=st.sampled_from(get_args(Search.model_fields["goal"].annotation)),
    constraints=st.fixed_dictionaries(
        {"human_sees_all": st.booleans(), "max_arbitration_rate": st.sampled_from([None, 0.3])}
    ),
)


@settings(max_examples=70, deadline=None, derandomize=True)
@given(seeds, routes, arbiters, programmes, searches, st.sampled_from([1, 25, 300_000]), st.sampled_from([SHARE, 1]))
def test_the_search_equals_brute_force(seed, routes, arbiter, programme, search, block, share):
    frame, grid = unruly_episodes(seed, 20), np.array([-np.inf, 1, 2, 4, np.inf])
    defaults = settings_with()
    binned = Tuner(frame, programme, 1, defaults.detection, defaults.inference.margins).binned(
        "ai", imputer(arbiter), grid[None], has_extra_read(routes_named(routes))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enumeration, "_BLOCK", block)
        found = search_thresholds(binned, routes_named(routes), share, search, None, COSTS, SPARED)
    values = brute_force(frame, routes, grid, arbiter, programme, search, share)
    assert found.qualified == len(values)
    assert values.get(found.points) == pytest.approx(max(values.values(), default=None))
