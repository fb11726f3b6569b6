"""Who decides what in a pathway, and how much single simulated runs of it would scatter."""

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.engine import CURRENT, Replay
from doubleread.pathways.metrics import ACCURACY, Totals
from doubleread.pathways.routes import (
    AI_RECALL,
    ARBITER_RECALL,
    ARBITRATIONS,
    EXTRA_IMPUTED,
    EXTRA_READS,
    EXTRA_RECALL,
    READER_RECALL,
    UNSEEN,
)
from doubleread.pathways.sample import Sample
from doubleread.results.tables import table_of
from doubleread.stats.intervals import percentile_interval
from doubleread.stats.streams import binomial

RUNS = 1000


def decisions_table(replay: Replay) -> pd.DataFrame:
    """The expected episodes of each outcome that the AI alone, the readers and the arbiter decide, and recall.

    `readers` means any decision with a human read and no arbitration, whether or not the AI had a seat. An
    episode with an `extra_read` also counts where it was cleared before that.
    """
    rows, size, kinds = [], replay.cells.size[0], replay.cells.kinds
    outcomes = {OUTCOMES[code]: kinds.outcome == code for code in np.unique(kinds.outcome)}
    for name in (CURRENT, *replay.pathways):
        effect, rates = replay.course(name).effects[0], replay.course(name).imputation.rates[0]
        imputed_extra = effect[EXTRA_IMPUTED] * np.nan_to_num(rates)
        stages = {
            "ai": (effect[UNSEEN], effect[AI_RECALL]),
            "readers": (size - effect[UNSEEN] - effect[ARBITRATIONS], effect[READER_RECALL]),
            "arbiter": (
                effect[ARBITRATIONS],
                effect[ARBITER_RECALL] + replay.course(name).imputed_recalls[1] - imputed_extra,
            ),
        }
        if effect[EXTRA_READS].any():
            stages["extra_read"] = effect[EXTRA_READS], effect[EXTRA_RECALL] + imputed_extra
        rows += [
            (name, outcome, bool(kinds.cancer[among].all()), stage, round(episodes @ among, 6), recalled @ among)
            for stage, (episodes, recalled) in stages.items()
            for outcome, among in outcomes.items()
        ]
    return table_of("decisions", rows)


def runs_table(replay: Replay, rng: np.random.Generator) -> pd.DataFrame:
    """The spread over 1,000 runs that each toss every coin (the kept reader, the imputed arbiter), as in Frazer 2022.

    It is the noise of a simulation on fixed episodes, not an interval for the programme.
    """
    rows, cells = [], replay.cells
    for name in replay.pathways:
        chance, alike = np.unique(replay.course(name).cell_recalls.clip(0, 1).round(12), return_inverse=True)
        for measure in ACCURACY:
            kinds = measure.among[0].kinds(cells.kinds)
            episodes = np.bincount(alike, cells.episodes * kinds[cells.kind])
            weight = np.bincount(alike, cells.weight * kinds[cells.kind])
            drawn = binomial(rng, episodes, chance, (RUNS, len(chance)))
            recalls = np.outer(drawn @ (weight / np.maximum(episodes, 1)), kinds / kinds.sum())
            runs = measure(Totals.of(cells.kinds, cells.size[0], recalls, 0, 0, 1))
            spread = runs.std(ddof=1).round(12), *percentile_interval(runs, replay.level)
            rows.append((name, measure.name, runs.mean(), *spread))
    return table_of("pathway_runs", rows)


def bands_table(replayed: Replay, sample: Sample, with_ai: dict[str, str]) -> pd.DataFrame:
    """The share of the test set in each band, from the lowest scores up. A last one may hold those with no score."""
    rows = []
    for name in replayed.pathways:
        plan = replayed.plans[name]
        for number, (band, route, share) in enumerate(plan.shares(sample.weight), 1):
            place = "unscored" if band == len(plan.routes) - 1 else str(band + 1 if name in with_ai else number)
            rows.append((name, with_ai.get(name), place, route.name, route.acts_as(sample.programme), share))
    return table_of("bands", rows)
