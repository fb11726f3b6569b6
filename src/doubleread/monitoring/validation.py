"""A locked pathway on other episodes, beside what its lock expected."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.config.lock_file import Figure, Lock
from doubleread.config.settings import PathwaySettings
from doubleread.monitoring.expected import ARBITRATED, UNSCORED, band, significant
from doubleread.pathways.engine import Replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.judging import Judged, judge
from doubleread.pathways.metrics import METRICS
from doubleread.results.tables import metric_table, table_of
from doubleread.stats.intervals import effective_size, wilson

_VALUES = ("sensitivity", "specificity", "found_sensitivity", "ppv", "recall_rate")
_CHANGES = ("found_sensitivity", "specificity", "recall_rate")
_PER_EPISODE = {"reads_per_episode": "human_reads", ARBITRATED: "arbitrations", "detection_rate": "cancers_found"}
_COUNTS = ("tp", "fp", "fn", "tn")
_ENDS = ["value", "low", "high"]


def accuracy(pathways: pd.DataFrame, name: str) -> dict[str, Figure]:
    """A pathway's rates from its rows of the table `pathways`, and their changes from the current pathway's."""
    rows = pathways[pathways["name"] == name].set_index("metric")
    values, changes = rows[_ENDS], rows[["difference", "difference_low", "difference_high"]]
    episodes = rows["value"][list(_COUNTS)].sum()
    figures = {metric: values.loc[metric] for metric in _VALUES if metric in rows.index}
    figures |= {rate: values.loc[count] / episodes for rate, count in _PER_EPISODE.items()}
    figures |= {f"{metric}_change": changes.loc[metric] for metric in _CHANGES}
    return {rate: Figure(**dict(zip(_ENDS, map(significant, ends), strict=True))) for rate, ends in figures.items()}


def replayed_accuracy(replayed: Replay, name: str) -> dict[str, Figure]:
    """As `accuracy`, from a replay that has no table."""
    needed = [METRICS[metric] for metric in (*_COUNTS, *_VALUES, *_PER_EPISODE.values())]
    comparison = Comparison(replayed.course(name), replayed.current, replayed.level)
    return accuracy(metric_table(comparison.rows(name, needed)), name)


def _shares(judged: Judged, name: str) -> Iterator[tuple[str, Figure]]:
    """Of each band, among the episodes that have one; and of the episodes with no score."""
    plan, weight = judged.replayed.plans[name], judged.sample.weight
    bands, count = plan.bands[0], len(plan.routes) - 1
    shares = [(band(number), bands == number, bands < count) for number in range(count) if count > 1]
    if judged.tuned[name].uses_ai:
        shares.append((UNSCORED, np.isnan(judged.scores[plan.score].score), bands >= 0))
    for metric, rows, among in shares:
        if among.any():
            share = np.average(rows[among], weights=weight[among])
            low, high = wilson(share, effective_size(weight[among]), judged.replayed.level)
            yield metric, Figure(value=share, low=float(low), high=float(high))


def _rows(judged: Judged, name: str, lock: Lock) -> Iterator[tuple]:
    """A figure differs if its interval lies apart from the expected one. That is strict, as suits a dozen figures."""
    promised = {**lock.expected.by_device[0].rates, **lock.expected.accuracy} if lock.expected else {}
    for metric, seen in (dict(_shares(judged, name)) | replayed_accuracy(judged.replayed, name)).items():
        beside: tuple = (None,) * 4
        if expected := promised.get(metric):
            beside = expected.value, expected.low, expected.high, seen.low > expected.high or seen.high < expected.low
        yield name, metric, seen.value, seen.low, seen.high, *beside, judged.tuned[name].reused


def locked_table(judged: Judged, settings: PathwaySettings) -> pd.DataFrame:
    """On all the episodes, even where other pathways have taken some of them to choose thresholds."""
    locked = {name: pathway for name, pathway in settings.pathways.items() if pathway.locked}
    if locked and len(judged.tuner.episodes):
        alone = {"pathways": locked, "recommend": settings.recommend.model_copy(update={"capacity": None})}
        judged = judge(judged.cohort, settings.model_copy(update=alone), judged.tuner.programme.kept_reader)
    rows = [
        row
        for name, tuned, part in judged.pathways()
        if tuned.pathway.locked and not tuned.obstacle
        for row in _rows(part, name, tuned.pathway.locked)
    ]
    return table_of("locked", rows)
