"""Readers who see the AI's opinion and give way to it (the journal version of Frazer 2022)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from doubleread.pathways.arbiter_model import ArbiterModel
from doubleread.pathways.engine import Plan
from doubleread.pathways.imputation import mean_rates, recalls
from doubleread.pathways.metrics import ACCURACY, METRICS, Totals
from doubleread.pathways.routes import ARBITRATIONS, READS, Route, Seating, has_extra_read
from doubleread.pathways.sample import Sample
from doubleread.results.tables import table_of

SINGLE_WITH_AI = "single_with_ai"
# Whether a reader can be swayed by an AI that is right, and by one that is wrong.
KINDS = {"positive": (True, False), "neutral": (True, True), "negative": (False, True)}
_ADVICE = (False, True, None)  # below the threshold, above it, and unscored


def swayed_effect(route: Route, seating: Seating, advice: bool | None, kind: str, p: np.ndarray) -> np.ndarray:
    """A route's expected effect, (p, EFFECTS, patterns), when each reader independently gives way with chance p.

    In a route where the AI votes, its vote is the opinion that readers see. The arbiter is never swayed, and
    nobody is where the AI has no `advice`.
    """
    advice = advice if route.vote is None else route.vote
    open_to_it = np.where(seating.records.cancer == advice, *KINDS[kind]) & (advice is not None)
    options = []
    for read in (seating.kept, seating.other):
        chance = p[:, None, None] * (open_to_it & (read != advice))
        options.append([(read, 1 - chance), (np.full_like(read, bool(advice)), chance)])
    effects = [
        first * second * route.effect(replace(seating, kept=kept, other=other))
        for (kept, first), (other, second) in product(*options)
    ]
    return np.sum(effects, axis=0)


def interaction_table(
    sample: Sample,
    plans: Mapping[str, Plan],
    models: Mapping[str, ArbiterModel],
    opinions: Mapping[str, np.ndarray],
    sweep: list[float],
) -> pd.DataFrame:
    """Each pathway at each p, with the range across arbiters. `opinions` has each score's advice, by `_ADVICE`."""
    records, seatings, p = sample.records, Seating.each(sample.programme, sample.records), np.array(sweep)
    size = records.by_kind(sample.totals()[0])

    @cache
    def effect(route: Route, advice: bool | None, kind: str) -> np.ndarray:
        return np.mean([swayed_effect(route, seating, advice, kind, p) for seating in seatings], axis=0)

    rows = []
    for name, plan in plans.items():
        groups = list(product(plan.routes, _ADVICE))
        group = len(_ADVICE) * plan.bands[0] + opinions[plan.score]
        weight = sample.totals(group, len(groups))
        arbiters = [plan.arbiter, *plan.arbiters]
        rates = mean_rates(
            sample, plan.score, models[plan.score], arbiters, group, len(groups), has_extra_read(plan.routes)
        )
        for kind in KINDS:
            effects = np.stack([effect(*case, kind) for case in groups], axis=1) * weight[:, None]
            recalled = records.by_kind(recalls(effects, rates[:, None]).sum(axis=2))
            reads, arbitrations = (effects[:, :, row].sum(axis=(1, 2)) for row in (READS, ARBITRATIONS))
            totals = Totals.of(records.kinds, size, recalled, reads, arbitrations, plan.found_share)
            columns = [p, METRICS["human_reads"](totals), totals.arbitrations]
            for by_arbiter in (measure(totals) for measure in ACCURACY):
                columns += [by_arbiter[0], by_arbiter.min(axis=0), by_arbiter.max(axis=0)]
            rows += [(name, kind, *values) for values in zip(*columns, strict=True)]
    return table_of("interaction", rows)
