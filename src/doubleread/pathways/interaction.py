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
from doubleread.pathways.records import Sample
from doubleread.pathways.routes import ARBITRATIONS, READS, ROUTES, Seating

SINGLE_WITH_AI = "single_with_ai"
# Whether a reader can be swayed by an AI that is right, and by one that is wrong.
KINDS = {"positive": (True, False), "neutral": (True, True), "negative": (False, True)}
COLUMNS = ["name", "interaction", "p", "human_reads", "arbitrations"]
COLUMNS += [f"{measure}{part}" for measure in ("sensitivity", "specificity") for part in ("", "_min", "_max")]


def swayed_effect(route: str, seating: Seating, advice: bool, kind: str, p: np.ndarray) -> np.ndarray:
    """A route's expected effect, (p, EFFECTS, patterns), when each reader independently gives way with chance p.

    In a route where the AI votes, its vote is the opinion that readers see. The arbiter is never swayed.
    """
    advice = route.endswith("_yes") if route.startswith("ai_") else advice
    open_to_it = np.where(seating.records.cancer == advice, *KINDS[kind])
    options = []
    for read in (seating.kept, seating.other):
        chance = p[:, None, None] * (open_to_it & (read != advice))
        options.append([(read, 1 - chance), (np.full_like(read, advice), chance)])
    effects = [
        first * second * ROUTES[route](replace(seating, kept=kept, other=other))
        for (kept, first), (other, second) in product(*options)
    ]
    return np.sum(effects, axis=0)


def interaction_table(
    sample: Sample, plans: Mapping[str, Plan], advice: Mapping[str, np.ndarray], sweep: list[float]
) -> pd.DataFrame:
    """Each pathway at each p, with the range across arbiters. `advice` is its AI's opinion of each episode."""
    records, programme, p = sample.records, sample.programme, np.array(sweep)
    weight = sample.totals()[0]
    recorded = RecordedArbiters.of(records, weight)

    @cache
    def effect(route: str, advised: bool, kind: str) -> np.ndarray:
        seatings = [Seating.of(programme, records, seat) for seat in range(programme.seats)]
        return np.mean([swayed_effect(route, seating, advised, kind, p) for seating in seatings], axis=0)

    frames = []
    for name, plan in plans.items():
        counts = sample.totals(2 * plan.bands[0] + advice[name], 2 * len(plan.routes))
        arbiters = [plan.arbiter, *arbiters_that_apply(plan.routes, plan.arbiter).values()]
        for kind in KINDS:
            cells = zip(product(plan.routes, (False, True)), counts, strict=True)
            total = np.sum([effect(route, advised, kind) * count for (route, advised), count in cells], axis=0)
            recalled = np.array([recalls(total, recorded.rates(arbiter)[records.outcome]) for arbiter in arbiters])
            columns = {"name": name, "interaction": kind, "p": p, "arbitrations": total[:, ARBITRATIONS].sum(axis=1)}
            columns["human_reads"] = total[:, [READS, ARBITRATIONS]].sum(axis=(1, 2))
            for measure, values in (
                ("sensitivity", recalled @ records.cancer / (weight @ records.cancer)),
                ("specificity", 1 - recalled @ ~records.cancer / (weight @ ~records.cancer)),
            ):
                columns |= {
                    measure: values[0],
                    f"{measure}_min": values.min(axis=0),
                    f"{measure}_max": values.max(axis=0),
                }
            frames.append(pd.DataFrame(columns, columns=COLUMNS))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=COLUMNS)
