"""A pathway's verdict: on the cancers that it finds and the women whom it spares, across the arbiter's range."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from doubleread.config.settings import Arbiter, Margins
from doubleread.pathways.engine import Course, Plan
from doubleread.pathways.imputation import MODELLED, Imputer, arbiter_label
from doubleread.pathways.inference import Comparison, Estimate
from doubleread.pathways.metrics import METRICS, found_at
from doubleread.stats.verdicts import standing, verdict

UNSAFE, DEPENDS = "unsafe", "depends on the arbiter"
BEYOND = "beyond the margin"
_WORST_FIRST = (BEYOND, "inferior", "inconclusive", "lower, within the margin", "non-inferior", "superior")


def stand_ins(plan: Plan) -> list[bool]:
    """For each route that imputes, whether it replaces a reader who can stand in. None can for an extra read."""
    return [route.replaces == "a reader" and not route.reads_extra for route in plan.routes if route.imputes]


def simple_arbiters(plan: Plan) -> dict[str, Imputer]:
    """Three that err in known ways. Where nobody is replaced, no other reader can stand in."""
    lowest: Arbiter = "never_recall" if stand_ins(plan) and not any(stand_ins(plan)) else "other_reader"
    return {arbiter_label(lowest): lowest, "by_outcome": "by_outcome", "pooled": "pooled"}


def arbiters_that_apply(plan: Plan) -> dict[str, Imputer]:
    """Those that a verdict must hold under: the modelled one's range, or else the simple ones and the pathway's own."""
    if plan.arbiter in MODELLED:
        return {arbiter_label(arbiter): arbiter for arbiter in MODELLED}
    own = {} if plan.arbiter == "other_reader" else {arbiter_label(plan.arbiter): plan.arbiter}
    return simple_arbiters(plan) | own


def arbiters_shown(plan: Plan) -> dict[str, Imputer]:
    """Those, and the others for comparison."""
    modelled: dict[str, Imputer] = {"modelled": "modelled"}
    return arbiters_that_apply(plan) | modelled | simple_arbiters(plan)


class Standings(NamedTuple):
    """On finding cancers, and on sparing the healthy."""

    sensitivity: str
    specificity: str

    @property
    def verdict(self) -> str:
        return UNSAFE if self.sensitivity == BEYOND else verdict(*self)


def cancer_standing(found: Estimate, cautious: Estimate, margin: float) -> str:
    """From the change in the share of cancers found, at the pathway's found share and at the cautious one."""
    own = standing(found.low, found.high, margin)
    if own == "inferior" and found.value < -margin:
        return BEYOND
    return "non-inferior" if own == "superior" and cautious.low <= 0 else own


@dataclass(frozen=True)
class Rules:
    """The largest losses that are acceptable, and the found share that a gain must survive."""

    margins: Margins
    cautious_share: float

    def specificity_margin(self, specificity: float) -> float:
        """As a difference of rates, in a programme with this `specificity` today."""
        stated = self.margins.specificity
        return self.margins.false_recalls * (1 - specificity) if stated is None else stated

    def cautious(self, course: Course) -> float:
        return min(self.cautious_share, course.found_share)

    def on_cancers(self, comparison: Comparison) -> str:
        found, cautious = METRICS["found_sensitivity"], found_at(self.cautious(comparison.course))
        return cancer_standing(comparison.change(found), comparison.change(cautious), self.margins.sensitivity)

    def on_others(self, comparison: Comparison) -> str:
        specificity = METRICS["specificity"]
        _, low, high = comparison.change(specificity)
        return standing(low, high, self.specificity_margin(specificity(comparison.base.totals)[0]))

    def standings(self, comparison: Comparison) -> Standings:
        return Standings(self.on_cancers(comparison), self.on_others(comparison))


def overall_verdict(arbiter: Arbiter, standings: Collection[Standings]) -> str:
    """From the standings under each arbiter that applies to a pathway with this `arbiter` of its own.

    The modelled one's range is narrow enough to take each measure at its worst. The simple ones must agree.
    """
    if arbiter in MODELLED:
        return Standings(*(min(each, key=_WORST_FIRST.index) for each in zip(*standings, strict=True))).verdict
    verdicts = {each.verdict for each in standings}
    return verdicts.pop() if len(verdicts) == 1 else DEPENDS
