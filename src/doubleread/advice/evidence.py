"""What can be said of each candidate pathway, on intervals that hold for all the candidates at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doubleread.pathways.engine import Course, Replay
from doubleread.pathways.imputation import MODELLED
from doubleread.pathways.inference import Comparison, Estimate
from doubleread.pathways.judging import SHUFFLED
from doubleread.pathways.metrics import FOUND, METRICS, Metric, found_at
from doubleread.pathways.verdicts import Rules, arbiters_that_apply
from doubleread.stats.intervals import z_value
from doubleread.stats.simultaneous import joint_level

FALSE_RECALLS, READS = METRICS["fp"], METRICS["human_reads"]


class Evidence(NamedTuple):
    """A pathway's gains, as shares of today's cancers found, false recalls and reads. More is better in each.

    `cancers` and `spared` are at their worst across the arbiter's range, the former at the cautious share too.
    The last two are its lead over the same routes with shuffled scores.
    """

    name: str
    cancers: Estimate
    spared: Estimate
    reads: Estimate
    cancers_by_ai: Estimate
    spared_by_ai: Estimate


def gain(course: Course, base: Course, metric: Metric, level: float, today: float) -> Estimate:
    """The change in a metric for the better, as a share of `today`.

    The replicates are too few for so far a tail, so the interval reaches as far as a normal one would, too.
    """
    change = Comparison(course, base, level).change(metric)
    spread = z_value(level) * np.nanstd(metric(course.totals) - metric(base.totals))
    value, (down, up) = change.value, np.fmax(change.reach, spread)
    ends = sorted(metric.direction * end / today for end in (value - down, value + up))
    return Estimate(metric.direction * value / today + 0.0, *ends)


@dataclass(frozen=True)
class Today:
    """The current pathway's totals in the test set. None is nil, so that each can divide."""

    cancers: float
    found: float
    false_recalls: float
    others: float
    reads: float

    @classmethod
    def of(cls, replay: Replay) -> "Today":
        totals = replay.current.totals
        counts = totals.cancers, FOUND(totals), totals.fp, totals.others, READS(totals)
        return cls(*(max(float(each[0]), 1e-9) for each in counts))


def _worst(replay: Replay, name: str, metric: Metric) -> tuple[Course, Metric]:
    """The pathway under the arbiter that is worst for this metric, among its own range and the modelled one's."""
    courses = (replay.course(name, each) for each in (*arbiters_that_apply(replay.plans[name]).values(), *MODELLED))
    return min(courses, key=lambda course: metric.direction * metric(course.totals)[0]), metric


def weigh(replay: Replay, names: Iterable[str], rules: Rules) -> tuple[list[Evidence], float]:
    """The evidence on these candidates, and the level of each interval: the max-T of the measure that needs most."""
    now, today = replay.current, Today.of(replay)
    worst = {
        name: [_worst(replay, name, each) for each in (found_at(rules.cautious(replay.course(name))), FALSE_RECALLS)]
        for name in names
    }
    families = (
        [metric(own.totals) - metric(now.totals) for own, metric in side] for side in zip(*worst.values(), strict=True)
    )
    level = max((joint_level(np.transpose(draws)[1:], replay.level) for draws in families), default=replay.level)

    def evidence(name: str) -> Evidence:
        own, shuffled = replay.course(name), replay.course(SHUFFLED.format(name))
        (fewest, cautious), (most, _) = worst[name]
        return Evidence(
            name,
            cancers=gain(fewest, now, cautious, level, today.found / today.cancers),
            spared=gain(most, now, FALSE_RECALLS, level, today.false_recalls),
            reads=gain(own, now, READS, level, today.reads),
            cancers_by_ai=gain(own, shuffled, FOUND, level, today.found),
            spared_by_ai=gain(own, shuffled, FALSE_RECALLS, level, today.false_recalls),
        )

    return [evidence(name) for name in worst], level
