"""Who decides what in a pathway, and how much single simulated runs of it would scatter."""

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.engine import Replay
from doubleread.pathways.imputation import imputed_recalls
from doubleread.pathways.routes import AI_RECALL, ARBITER_RECALL, ARBITRATIONS, READER_RECALL, UNSEEN
from doubleread.stats.intervals import percentile_interval

RUNS = 1000


def decisions_table(replay: Replay) -> pd.DataFrame:
    """The expected episodes of each outcome that the AI alone, the readers and the arbiter decide, and recall.

    `readers` means any decision with a human read and no arbitration, whether or not the AI had a seat.
    """
    rows, size = [], replay.size[0]
    for name, effects in replay.effects.items():
        effect = effects[0]
        by_arbiter = effect[ARBITER_RECALL] + imputed_recalls(effect, replay.rates(name)[0])
        stages = {
            "ai": (effect[UNSEEN], effect[AI_RECALL]),
            "readers": (size - effect[UNSEEN] - effect[ARBITRATIONS], effect[READER_RECALL]),
            "arbiter": (effect[ARBITRATIONS], by_arbiter),
        }
        rows += [
            (name, OUTCOMES[i], bool(replay.cancer[i]), stage, round(episodes[i], 6), recalled[i])
            for stage, (episodes, recalled) in stages.items()
            for i in np.flatnonzero(size)
        ]
    return pd.DataFrame(rows, columns=["name", "outcome", "cancer", "decided_by", "episodes", "recalled"])


def runs_table(replay: Replay, level: float, rng: np.random.Generator) -> pd.DataFrame:
    """The spread over 1,000 runs that each toss every coin (the kept reader, the imputed arbiter), as in Frazer 2022.

    It is the noise of a simulation on fixed episodes, not an interval for the programme.
    """
    rows, cancer = [], replay.cancer[replay.cell_outcome]
    for name in replay.pathways:
        chance, cell = np.unique(
            replay.cell_recalls(name, replay.rates(name)).clip(0, 1).round(12), return_inverse=True
        )
        for metric, chosen in (("sensitivity", cancer), ("specificity", ~cancer)):
            episodes, weight = (np.bincount(cell, each * chosen) for each in (replay.cell_episodes, replay.cell_weight))
            drawn = rng.binomial(episodes.astype(int), chance, (RUNS, len(chance)))
            share = drawn @ (weight / np.maximum(episodes, 1)) / weight.sum()
            runs = share if metric == "sensitivity" else 1 - share
            rows.append((name, metric, runs.mean(), runs.std(ddof=1).round(12), *percentile_interval(runs, level)))
    return pd.DataFrame(rows, columns=["name", "metric", "mean", "sd", "low", "high"])
