"""The measures of a pathway. Each is one `Metric`: a formula over `Totals`, with all that its intervals need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from doubleread.config.settings import Costs, Minutes
from doubleread.pathways.records import Kinds


@dataclass(frozen=True)
class Totals:
    """Expected numbers under a pathway. The fields broadcast, over replicates or over sets of thresholds.

    `tp` and `fp` are the recalls among the `cancers` and the `others`, and `reads` all but the arbitrations. Of
    the cancers that the programme `detected`, so many are `kept`; of those that it missed, so many are
    `newly_flagged`, and assessment would find a `found_share` of them, but all of those that an extra read has
    `confirmed`.
    """

    cancers: Any
    others: Any
    detected: Any
    found_share: Any
    tp: Any
    fp: Any
    kept: Any
    newly_flagged: Any
    reads: Any
    arbitrations: Any
    confirmed: Any = 0

    @classmethod
    def of(
        cls, kinds: Kinds, episodes: np.ndarray, recalls: np.ndarray, reads: Any, arbitrations: Any, found_share: float
    ) -> "Totals":
        """From the `episodes` and the `recalls` of each kind, (..., kinds)."""
        classes = np.array([kinds.cancer, ~kinds.cancer, kinds.detected, kinds.missed, kinds.confirmed], dtype=float)
        cancers, others, detected, *_ = np.inner(classes, episodes)
        tp, fp, kept, newly_flagged, confirmed = np.inner(classes, recalls)
        share = np.full_like(cancers, found_share)
        return cls(cancers, others, detected, share, tp, fp, kept, newly_flagged, reads, arbitrations, confirmed)

    @classmethod
    def of_work(cls, reads: Any, arbitrations: Any, tp: Any = 0, fp: Any = 0) -> "Totals":
        """All that cost and hours depend on."""
        return cls(0, 0, 0, 0, tp, fp, tp, 0, reads, arbitrations)

    @property
    def episodes(self) -> Any:
        return self.cancers + self.others

    def map(self, change: Callable[[Any], Any]) -> "Totals":
        return Totals(*map(change, vars(self).values()))


class Among(NamedTuple):
    """A class of episodes: which `kinds` belong to it, and the `fields` of `Totals` that one more recall adds to."""

    kinds: Callable[[Kinds], np.ndarray]
    fields: tuple[str, ...]


CANCERS = Among(lambda kinds: kinds.cancer, ("tp",))
DETECTED = Among(lambda kinds: kinds.detected, ("tp", "kept"))
MISSED = Among(lambda kinds: kinds.missed & ~kinds.confirmed, ("tp", "newly_flagged"))
CONFIRMED = Among(lambda kinds: kinds.confirmed, ("tp", "newly_flagged", "confirmed"))
OTHERS = Among(lambda kinds: ~kinds.cancer, ("fp",))
EVERYONE = Among(lambda kinds: np.ones(len(kinds), bool), ("fp",))
_EXAMPLE = Kinds(np.zeros(3, int), np.array([True, True, False]), np.array([True, False, False]), np.zeros(3, bool))
Direction = Literal[1, -1]
Unit = Literal["episodes", "reads", "share", "money", "hours"]


@dataclass(frozen=True)
class Metric:
    """`direction` is 1 where more is better, and −1 where less is.

    Every metric gets a bootstrap interval. That collapses where few episodes are discordant, so it is widened to
    hold a score bound for the recalls in each of the classes `among`. A metric that is a share `of_recalls` has
    Wilson's bound on those for its own value.
    """

    name: str
    formula: Callable[[Totals], Any]
    direction: Direction
    unit: Unit
    among: tuple[Among, ...]
    of_recalls: bool = False

    def __post_init__(self) -> None:
        if not self.name or self.direction not in (1, -1) or self.unit not in get_args(Unit):
            raise TypeError(f"The metric {self.name} needs a direction of 1 or -1 and a unit.")
        example = Totals.of(_EXAMPLE, np.array([70.0, 30, 900]), np.array([60.0, 10, 50]), 1500, 40, 0.5)
        declared = sum(self.slope(example, group) * group.kinds(_EXAMPLE) for group in self.among)
        if not np.allclose(declared, [self.slope(example, among) for among in (DETECTED, MISSED, OTHERS)], 1e-3, 1e-6):
            raise TypeError(f"The metric {self.name} must name in `among` the classes whose recalls move it.")

    def __call__(self, totals: Totals) -> Any:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.formula(totals)

    def slope(self, totals: Totals, among: Among) -> float:
        """What one more recall in a class adds to the metric."""
        now = vars(totals)
        step = 1e-5 * max(1, *(now[field] for field in among.fields))
        less, more = (Totals(**now | {field: now[field] + by for field in among.fields}) for by in (-step, step))
        with np.errstate(invalid="ignore", divide="ignore"):
            return (self.formula(more) - self.formula(less)) / (2 * step)


def _recalls(t: Totals) -> Any:
    return t.tp + t.fp


def _gained(t: Totals) -> Any:
    return t.found_share * (t.newly_flagged - t.confirmed) + t.confirmed


def _found(t: Totals) -> Any:
    return t.kept + _gained(t)


_FINDABLE = (DETECTED, MISSED, CONFIRMED)
_DECLARED = (
    Metric("tp", lambda t: t.tp, 1, "episodes", (CANCERS,)),
    Metric("fp", lambda t: t.fp, -1, "episodes", (OTHERS,)),
    Metric("fn", lambda t: t.cancers - t.tp, -1, "episodes", (CANCERS,)),
    Metric("tn", lambda t: t.others - t.fp, 1, "episodes", (OTHERS,)),
    Metric("sensitivity", lambda t: t.tp / t.cancers, 1, "share", (CANCERS,)),
    Metric("specificity", lambda t: 1 - t.fp / t.others, 1, "share", (OTHERS,)),
    Metric("detection_rate", lambda t: t.tp / t.episodes, 1, "share", (CANCERS,)),
    Metric("recall_rate", lambda t: _recalls(t) / t.episodes, -1, "share", (EVERYONE,)),
    Metric("ppv", lambda t: t.tp / _recalls(t), 1, "share", (CANCERS, OTHERS), of_recalls=True),
    Metric("human_reads", lambda t: t.reads + t.arbitrations, -1, "reads", ()),
    Metric("arbitrations", lambda t: t.arbitrations, -1, "reads", ()),
    Metric("assessments", _recalls, -1, "episodes", (EVERYONE,)),
    Metric("cancers_found", _found, 1, "episodes", _FINDABLE),
    Metric("cancers_gained", _gained, 1, "episodes", (MISSED, CONFIRMED)),
    Metric("cancers_lost", lambda t: t.detected - t.kept, -1, "episodes", (DETECTED,)),
    Metric("found_sensitivity", lambda t: _found(t) / t.cancers, 1, "share", _FINDABLE),
)
METRICS = {metric.name: metric for metric in _DECLARED}
ACCURACY = (METRICS["sensitivity"], METRICS["specificity"])
FOUND, GAINED, LOST = (METRICS[f"cancers_{what}"] for what in ("found", "gained", "lost"))


@cache
def found_at(share: float) -> Metric:
    """`found_sensitivity`, were assessment to find this share of the newly flagged cancers."""
    base = METRICS["found_sensitivity"]
    return replace(base, name=f"{base.name} at {share}", formula=lambda t: base.formula(replace(t, found_share=share)))


def cost_metric(costs: Costs, ai_price: float = 0) -> Metric:
    """The cost of reading and of assessment, and of an AI at this price for each episode."""

    def cost(t: Totals) -> Any:
        reading = costs.read * t.reads + costs.arbitration * t.arbitrations
        return reading + costs.assessment * _recalls(t) + ai_price * t.episodes

    return Metric("cost", cost, -1, "money", (EVERYONE,))


def hours_metric(minutes: Minutes) -> Metric:
    """The readers' and arbiters' hours."""
    return Metric(
        "hours", lambda t: (minutes.read * t.reads + minutes.arbitration * t.arbitrations) / 60, -1, "hours", ()
    )


def work_metric(minutes: Minutes | None) -> Metric:
    """What a programme's capacity is a share of: its hours or, where those are unknown, its reads."""
    return hours_metric(minutes) if minutes else METRICS["human_reads"]


def priced_metrics(costs: Costs | None, minutes: Minutes | None, ai_price: float = 0) -> list[Metric]:
    """Cost and hours, as far as the config gives their prices."""
    metrics = costs and cost_metric(costs, ai_price), minutes and hours_metric(minutes)
    return [metric for metric in metrics if metric]
