"""A programme for each kind of brief."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from advised import QUICK, advised
from builders import with_columns
from pairing_worlds import ARBITERS, Programme
from pool_trials import counts_of
from switch_trials import ladder_lock, weakened
from worlds import Ordinary

from doubleread.advice.pool import pool_tables, service_of
from doubleread.config.load import settings_with
from doubleread.present.brief.page import brief_page
from doubleread.present.brief.pooled import pooled_brief
from doubleread.results.alarms import Alarm, Kind, alarms_table
from doubleread.results.tables import table_of
from doubleread.sharing.disclosure import SharingRules, shareable

COSTS = {"currency": "GBP", "read": 6, "arbitration": 15, "assessment": 450}
YEAR = {"minutes": {"read": 0.75, "arbitration": 3}, "episodes_per_year": 60_000}
PRICED, UNPRICED = YEAR | {"costs": COSTS | {"ai_read": 2.5}}, YEAR | {"costs": COSTS}
LADDERS = {"pathways": dict.fromkeys(["ladder", "ladder_ai_alone"])}
AWKWARD = "<i>Vendor</i> with a long name & more"


def scored(size=40_000, aucs=None, **world):
    return Ordinary(**{"prevalence": 0.025} | world).cohort(size, np.random.default_rng(0), aucs, share=0.2)


def paired(size=60_000):
    rng = np.random.default_rng(0)
    return Programme.draw(ARBITERS["a third reader"], rng, readers=12, spread=0.4).cohort(size, rng)


def harmed():
    cohort = scored(overscore=2, ai_own=3)
    return with_columns(
        cohort, **{"group:ethnicity": pd.Categorical(np.where(cohort.episodes["tenth"], "few", "most"))}
    )


def weak_on_a_type():
    cohort = scored(60_000, weak_on=2, ai_own=2.2)
    types = pd.Categorical(np.where(cohort.episodes["fifth"], "lobular", "other"))
    return with_columns(cohort, **{"group:type": types})


def crowded():
    """All that can lengthen the page: twelve bands, long names, groups, unscored episodes, a capacity and pairs."""
    cohort = paired()
    episodes, rng, size = cohort.episodes, np.random.default_rng(1), len(cohort.episodes)
    site = pd.Categorical([f"A screening centre with a long name, number {i}" for i in rng.integers(8, size=size)])
    score = 6 * episodes["cancer"] + rng.standard_normal(size)
    columns = {f"score:{AWKWARD}": score.mask(rng.random(size) < 0.02), "score:b": score / 30 + rng.random(size)}
    cohort = with_columns(cohort, site=site, in_pathways=True, development=rng.random(size) < 0.2, **columns)
    return replace(cohort, info=replace(cohort.info, name="A programme with a long name " * 2 + "in the north"))


def two_versions(weaker=0, size=40_000):
    cohort = scored(size, agreement=0.9, ai_own=2.3)
    return replace(cohort, episodes=weakened(cohort.episodes, weaker))


MOVED = {"pathways": {"chosen": ladder_lock(0), "moved": ladder_lock(0) | {"score": "new", "keep": "shares"}}}
MANY = ["clear", "single", "ai_reader_no", "ai_check_no", "single_arbitrated", "ai_arbiter_no", "standard"]
MANY += ["ai_check_yes", "ai_arbiter_yes", "safety_net", "ai_reader_yes", "recall"]
SHARES = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.97, 0.975, 0.98, 0.985, 0.99]
CROWDED = {
    "pathways": {"my_way": {"routes": MANY, "thresholds": {"quantile": SHARES}}, "ladder": None},
    "inference": {"bootstrap": 200, "margins": {"sensitivity": 0.1, "false_recalls": 1}},
    "recommend": {"ai_alone": True, "capacity": 0.8},
}
RECALLS_THE_TOP = {"pathways": {"top": {"routes": ["clear", "standard", "recall"], "thresholds": [0, 4]}}}
SAFETY_NET = {"pathways": {"net": {"routes": ["standard", "safety_net"], "thresholds": {"quantile": [0.95]}}}}
# Each has its cohort, its settings, and how its answer starts.
UNITS = {
    "advised": (lambda: scored(ai_own=2.1), PRICED | LADDERS, "After a trial, use the AI to give"),
    "no price": (scored, UNPRICED | LADDERS, "After a trial, use the AI to give"),
    "dear": (
        scored,
        YEAR | LADDERS | {"costs": COSTS | {"ai_read": 9, "ai_per_year": 50_000}},
        "After a trial, use the AI to give",
    ),
    "more cancers": (
        lambda: scored(overlooked=0.35, ai_own=2.5),
        PRICED | SAFETY_NET | {"inference": {"bootstrap": 200, "margins": {"false_recalls": 0.3}}},
        "After a trial, use the AI to give",
    ),
    "too few": (lambda: scored(5000), LADDERS, "Change nothing yet: the records hold too few cancers"),
    "too weak": (lambda: scored(aucs={"ai": 0.55}), UNPRICED | LADDERS, "Change nothing: the AI is not good enough"),
    "harms a group": (
        harmed,
        RECALLS_THE_TOP | {"recommend": {"ai_alone": True}},
        "Change nothing: the AI is not safe",
    ),
    "held down": (weak_on_a_type, PRICED | LADDERS, "After a trial, use the AI to give"),
    "several vendors": (
        lambda: scored(aucs={"x": 0.7, "y": None, "z": 0.8}),
        PRICED | LADDERS,
        "After a trial, use the AI “y” to",
    ),
    "single reading": (lambda: scored(readers=1, arbitration="none"), PRICED | LADDERS, "Change nothing: with one"),
    "capacity": (scored, PRICED | LADDERS | {"recommend": {"capacity": 0.75}}, "After a trial, use the AI to give"),
    "no safe capacity": (
        lambda: scored(aucs={"ai": 0.55}),
        PRICED | LADDERS | {"recommend": {"capacity": 0.75}},
        "Change nothing: the AI is not good enough",
    ),
    "switch": (two_versions, PRICED | MOVED, "Switch from the AI"),
    "no switch": (lambda: two_versions(weaker=3), PRICED | MOVED, "Do not switch from the AI"),
    "pairing alone": (paired, PRICED, "This analysis did not look at how an AI"),
    "crowded": (crowded, UNPRICED | CROWDED, f"After a trial, use the AI “{AWKWARD}” to clear"),
}
ALARM = Alarm(Kind.FELL, "B", "band_1", "2025-05", "2025-05", "2025-06", "2025-06", True, 0.62, 0.8, "One reader")
LIVE = {
    "live and quiet": ([], "No alarm was raised from May 2025 to June 2025."),
    "live with an alarm": ([ALARM], "Since May 2025, the AI has been putting too few mammograms in the group “One"),
}
POOLED = {
    "pooled": ((0, 0, 0, 1.6), "After a trial, use the AI at 3 of the 4 units"),
    "pooled, too few": ((0,), "Change nothing yet"),
}
STARTS = {kind: case[-1] for kind, case in (UNITS | LIVE | POOLED).items()}


@cache
def shared_results(kind):
    cohort, sections, _ = UNITS[kind]
    cohort = cohort()
    cohort = replace(cohort, info=replace(cohort.info, single_reading=not cohort.double_read))
    settings = settings_with(**QUICK | sections).model_dump(mode="json", exclude_none=True)
    return shareable(advised(cohort, **sections), SharingRules(10, cohort.scores)), settings


@cache
def made(kind):
    """The tables behind a brief, and its page."""
    if kind in POOLED:
        rng = np.random.default_rng(0)
        cohorts = [Ordinary(weaker=weaker).cohort(15_000, rng) for weaker in POOLED[kind][0]]
        files = [
            counts_of(cohort, name)[0]
            for cohort, name in zip(cohorts, ("North", "East", "South", "<i>W"), strict=False)
        ]
        tables = pool_tables(service_of([(file.cohort, file) for file in files]))
        return tables, pooled_brief(tables, synthetic=True)
    shared, settings = shared_results("advised" if kind in LIVE else kind)
    if kind in LIVE:
        rates = {"2025-05": 0.031, "2025-06": 0.034}
        months = [
            {
                "month": month,
                "device": "all",
                "metric": "recall_rate",
                "value": rate,
                "expected": 0.03,
                "low": 0.025,
                "high": 0.036,
            }
            for month, rate in rates.items()
        ]
        watched = {"monitoring": table_of("monitoring", months), "alarms": alarms_table(LIVE[kind][0])}
        shared = replace(shared, tables=shared.tables | watched)
    return shared.tables, brief_page(shared, settings)
