"""The measures of a pathway. Each is one `Metric`: a formula over `Totals`, with all that its intervals need."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from doubleread.pathways.records import Kinds


@dataclass(frozen=True)
class Totals:
    """Expected numbers under a pathway. The fields broadcast, over replicates or over sets of thresholds.

    `tp` and `fp` are the recalls among the `cancers` and the `others`, and `reads` the first and second reads.
    """

    cancers: Any
    others: Any
    tp: Any
    fp: Any
    reads: Any
    arbitrations: Any

    @classmethod
    def of(cls, kinds: Kinds, episodes: np.ndarray, recalls: np.ndarray, reads: Any, arbitrations: Any) -> "Totals":
        """From the `episodes` and the `recalls` of each kind, (..., kinds)."""
        cancer, other = kinds.cancer, ~kinds.cancer
        return cls(episodes @ cancer, episodes @ other, recalls @ cancer, recalls @ other, reads, arbitrations)

    @property
    def episodes(self) -> Any:
        return self.cancers + self.others

    def map(self, change: Callable[[Any], Any]) -> "Totals":
        return Totals(*(change(getattr(self, field.name)) for field in fields(self)))


class Among(NamedTuple):
    """A class of episodes: which `kinds` belong to it, and the field of `Totals` that one more recall adds to."""

    kinds: Callable[[Kinds], np.ndarray]
    field: str


CANCERS = Among(lambda kinds: kinds.cancer, "tp")
OTHERS = Among(lambda kinds: ~kinds.cancer, "fp")
EVERYONE = Among(lambda kinds: np.ones(len(kinds), bool), "fp")
_EXAMPLE_KINDS = Kinds(np.zeros(2, int), np.array([True, False]), np.zeros(2, bool))
Direction = Literal[1, -1]
Unit = Literal["episodes", "reads", "share", "money"]


@dataclass(frozen=True)
class Metric:
    """`direction` is 1 where more is better, and −1 where less is.

    Every metric gets a bootstrap interval. That collapses where few episodes are discordant, so it is widened to
    hold a score bound for the recalls in each of the classes `among`. A metric that is a share `of_recalls` has
    Wilson's bound on those for its own value.
    """

    name: str
    label: str
    formula: Callable[[Totals], Any]
    direction: Direction
    unit: Unit
    among: tuple[Among, ...]
    of_recalls: bool = False

    def __post_init__(self) -> None:
        if not (self.name and self.label) or self.direction not in (1, -1) or self.unit not in get_args(Unit):
            raise TypeError(f"The metric {self.name} needs a label, a direction of 1 or -1 and a unit.")
        example = Totals(*np.linspace(90, 10, len(fields(Totals))))
        covered = np.sum([each.kinds(_EXAMPLE_KINDS) for each in self.among], axis=0) + np.zeros(2)
        if covered.tolist() != [bool(self.slope(example, each)) for each in (CANCERS, OTHERS)]:
            raise TypeError(f"The metric {self.name} must name in `among` the classes whose recalls move it.")

    def __call__(self, totals: Totals) -> Any:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.formula(totals)

    def slope(self, totals: Totals, among: Among) -> float:
        """What one more recall in a class adds to the metric."""
        now = getattr(totals, among.field)
        step = 1e-5 * max(now, 1)
        less, more = (self(replace(totals, **{among.field: now + each})) for each in (-step, step))
        return (more - less) / (2 * step)


def _recalls(t: Totals) -> Any:
    return t.tp + t.fp


_DECLARED = (
    Metric("tp", "Cancers flagged", lambda t: t.tp, 1, "episodes", (CANCERS,)),
    Metric("fp", "False recalls", lambda t: t.fp, -1, "episodes", (OTHERS,)),
    Metric("fn", "Cancers not flagged", lambda t: t.cancers - t.tp, -1, "episodes", (CANCERS,)),
    Metric("tn", "Rightly cleared", lambda t: t.others - t.fp, 1, "episodes", (OTHERS,)),
    Metric("sensitivity", "Sensitivity", lambda t: t.tp / t.cancers, 1, "share", (CANCERS,)),
    Metric("specificity", "Specificity", lambda t: 1 - t.fp / t.others, 1, "share", (OTHERS,)),
    Metric("detection_rate", "Detection rate", lambda t: t.tp / t.episodes, 1, "share", (CANCERS,)),
    Metric("recall_rate", "Recall rate", lambda t: _recalls(t) / t.episodes, -1, "share", (EVERYONE,)),
    Metric("ppv", "PPV of a recall", lambda t: t.tp / _recalls(t), 1, "share", (CANCERS, OTHERS), of_recalls=True),
    Metric("human_reads", "Human reads", lambda t: t.reads + t.arbitrations, -1, "reads", ()),
    Metric("arbitrations", "Arbitrations", lambda t: t.arbitrations, -1, "reads", ()),
    Metric("assessments", "Assessments", _recalls, -1, "episodes", (EVERYONE,)),
)
METRICS = {metric.name: metric for metric in _DECLARED}
ACCURACY = (METRICS["sensitivity"], METRICS["specificity"])
