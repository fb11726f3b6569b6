"""The sensitivity and specificity of the AI, the mean reader and the consensus, overall and by subgroup."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ, Cohort
from doubleread.config.settings import Inference
from doubleread.results.tables import Row
from doubleread.stats.counting import distinct_rows
from doubleread.stats.intervals import effective_size, percentile_interval, wider, wilson
from doubleread.stats.resampling import resampled_cells

AI, MEAN_READER, CONSENSUS = "ai", "mean_reader", "consensus"
_SUBGROUP_COLUMNS = ["group", "level", "who", "score", "metric", "episodes", "value", "low", "high"]


@dataclass(frozen=True)
class Judge:
    """Someone's `recalls` among their `reads` of each of a cohort's episodes. Only the AI has a `score`."""

    who: str
    recalls: np.ndarray
    reads: np.ndarray
    score: str | None = None

    def accuracy(self, rows: np.ndarray, cancer: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
        """On the episodes at `rows`, given their class and their weights, (..., rows). NaN for an absent class."""
        recalls, reads = self.recalls[rows], self.reads[rows]
        with np.errstate(invalid="ignore"):
            return {
                "sensitivity": weights @ (recalls * cancer) / (weights @ (reads * cancer)),
                "specificity": weights @ ((reads - recalls) * ~cancer) / (weights @ (reads * ~cancer)),
            }


def human_judges(cohort: Cohort) -> list[Judge]:
    """The mean reader, in whom each read counts once; and the consensus, if every episode has a final decision.

    Without the third read only agreements would have one, and those alone would flatter the programme.
    """
    episodes, reads = cohort.episodes, cohort.reads
    if not cohort.double_read:
        if reads.empty:
            return []
        recalled = np.bincount(reads["episode"][reads["recall"]], minlength=len(episodes))
        return [Judge(MEAN_READER, recalled, np.bincount(reads["episode"], minlength=len(episodes)))]
    both, final = episodes[["recall_1", "recall_2"]].to_numpy(), episodes["final_recall"].to_numpy()
    judges = [Judge(MEAN_READER, both.sum(axis=1), np.full(len(both), 2))]
    if (final != NO_READ)[episodes["in_pathways"].to_numpy()].all():
        judges.append(Judge(CONSENSUS, (final == 1).astype(int), np.ones(len(final), int)))
    return judges


def points_table(splits: Mapping[str, pd.DataFrame], judges: list[Judge]) -> pd.DataFrame:
    """Each judge's point in each set of episodes that has both classes."""
    rows = [
        {"who": judge.who, "score": judge.score, "split": split}
        | judge.accuracy(part.index.to_numpy(), part["cancer"].to_numpy(), part["weight"].to_numpy())
        for split, part in splits.items()
        for judge in judges
    ]
    table = pd.DataFrame(rows, columns=["who", "score", "split", "sensitivity", "specificity"])
    return table.dropna(subset=["sensitivity", "specificity"])


def _level_rows(
    part: pd.DataFrame, judges: list[Judge], inference: Inference, rng: np.random.Generator
) -> Iterator[Row]:
    rows, cancer, weight = part.index.to_numpy(), part["cancer"].to_numpy(), part["weight"].to_numpy()
    cell, example = distinct_rows([cancer, *(each[rows] for judge in judges for each in (judge.recalls, judge.reads))])
    client = part["client"].to_numpy() if "client" in part else None
    replicates = resampled_cells(cell, weight, client, len(example), inference.bootstrap, rng)
    weights = np.vstack([np.bincount(cell, weight), *replicates])
    behind = {"sensitivity": weight[cancer], "specificity": weight[~cancer]}
    for judge in judges:
        for metric, values in judge.accuracy(rows[example], cancer[example], weights).items():
            if np.isfinite(values[0]):
                least, most = map(float, wilson(values[0], effective_size(behind[metric]), inference.level))
                low, high = wider(percentile_interval(values[1:], inference.level), (least, most))
                found = {
                    "metric": metric,
                    "episodes": len(behind[metric]),
                    "value": values[0],
                    "low": low,
                    "high": high,
                }
                yield {"who": judge.who, "score": judge.score, **found}


def subgroup_table(
    test: pd.DataFrame,
    groupings: Mapping[str, str],
    judges: list[Judge],
    inference: Inference,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """`episodes` counts those behind a row: the cancers for sensitivity, the rest for specificity.

    Clients are resampled within each level. An interval is never narrower than Wilson's on those episodes.
    """
    needed = test[[column for column in ("cancer", "weight", "client") if column in test]]
    rows = [
        row | {"group": group, "level": level}
        for group, column in (groupings.items() if judges else ())
        for level, part in needed.groupby(test[column], observed=True)
        for row in _level_rows(part, judges, inference, rng)
    ]
    return pd.DataFrame(rows, columns=_SUBGROUP_COLUMNS)
