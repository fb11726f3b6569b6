"""Readers who see the AI's opinion and give way to it (the journal version of Frazer 2022)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from doubleread.pathways.arbiter import arbiters_that_apply
from doubleread.pathways.engine import Plan
from doubleread.pathways.imputation import RecordedArbiters, recalls
from doubleread.pathways.metrics import ACCURACY, METRICS, Totals
from doubleread.pathways.routes import ARBITRATIONS, READS, Route, Seating
from doubleread.pathways.sample import Sample
from doubleread.results.tables import table_of

SINGLE_WITH_AI = "single_with_ai"
# Whether a reader can be swayed by an AI that is right, and by one that is wrong.
KINDS = {"positive": (True, False), "neutral": (True, True), "negative": (False, True)}


def swayed_effect(route: Route, seating: Seating, advice: bool, kind: str, p: np.ndarray) -> np.ndarray:
    """A route's expected effect, (p, EFFECTS, patterns), when each reader independently gives way with chance p.

    In a route where the AI votes, its vote is the opinion that readers see. The arbiter is never swayed.
    """
    advice = advice if route.vote is None else route.vote
    open_to_it = np.where(seating.records.cancer == advice, *KINDS[kind])
    options = []
    for read in (seating.kept, seating.other):
        chance = p[:, None, None] * (open_to_it & (read != advice))
        options.append([(read, 1 - chance), (np.full_like(read, advice), chance)])
    effects = [
        first * second * route.effect(replace(seating, kept=kept, other=other))
        for (kept, first), (other, second) in product(*options)
    ]
    return np.sum(effects, axis=0)


def interaction_table(
    sample: Sample, plans: Mapping[str, Plan], advice: Mapping[str, np.ndarray], sweep: list[float]
) -> pd.DataFrame:
    """Each pathway at each p, with the range across arbiters. `advice` is its AI's opinion of each episode."""
    records, seatings, p = sample.records, Seating.each(sample.programme, sample.records), np.array(sweep)
    recorded, size = RecordedArbiters.of(records, sample.totals()), records.by_kind(sample.totals()[0])

    @cache
    def effect(route: Route, advised: bool, kind: str) -> np.ndarray:
        return np.mean([swayed_effect(route, seating, advised, kind, p) for seating in seatings], axis=0)

    rows = []
    for name, plan in plans.items():
        counts = sample.totals(2 * plan.bands[0] + advice[name], 2 * len(plan.routes))
        arbiters = [plan.arbiter, *arbiters_that_apply(plan).values()]
        for kind in KINDS:
            cells = zip(product(plan.routes, (False, True)), counts, strict=True)
            total = records.by_kind(np.sum([effect(*key, kind) * count for key, count in cells], axis=0))
            recalled = np.array([recalls(total, recorded.rates(arbiter)) for arbiter in arbiters])
            totals = Totals.of(records.kinds, size, recalled, *total[:, [READS, ARBITRATIONS]].sum(axis=2).T)
            columns = [p, METRICS["human_reads"](totals), totals.arbitrations]
            for by_arbiter in (measure(totals) for measure in ACCURACY):
                columns += [by_arbiter[0], by_arbiter.min(axis=0), by_arbiter.max(axis=0)]
            rows += [(name, kind, *values) for values in zip(*columns, strict=True)]
    return table_of("interaction", rows)
