"""Choose a pathway's thresholds on the development set: the best of every set on a grid that keeps the constraints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from doubleread.config.settings import Arbiter, Costs, Search
from doubleread.pathways.engine import human_cost
from doubleread.pathways.enumeration import count_sets, threshold_sets
from doubleread.pathways.frontier import Frontier
from doubleread.pathways.imputation import RecordedArbiters, recalls
from doubleread.pathways.records import Sample
from doubleread.pathways.routes import ARBITRATIONS, READS, route_effects

# The quantities of a set of thresholds. `HIDDEN` counts the grid steps, and `CHANGED` the episodes, that go to routes
# with no human and to routes other than `standard`.
TP, FP, FIRST_READS, THIRD_READS, HIDDEN, CHANGED = range(6)

_NO_LOSS = {"min_sensitivity": "current", "min_specificity": "current"}
_IMPLIED_CONSTRAINTS = {
    "youden": _NO_LOSS,
    "most_cancers": {"max_recall_rate": "current"},
    "fewest_recalls": {"min_sensitivity": "current"},
    "fewest_reads": _NO_LOSS,
    "lowest_cost": _NO_LOSS,
}
_ROUNDING = 1e-9
_DEFAULT_SETS, _DEFAULT_POINTS = 4_500_000, 400


@dataclass(frozen=True)
class Found:
    """The chosen grid `points`, or None if no set qualifies. `frontier` is that of `Frontier.points`."""

    points: tuple[int, ...] | None
    sets: int
    qualified: int
    frontier: np.ndarray


def grid_size(search: Search, thresholds: int) -> int:
    """The grid that the config asks for, or else the finest that is searched in about a second."""
    return search.grid or max(n for n in range(2, _DEFAULT_POINTS + 1) if count_sets(n, thresholds) <= _DEFAULT_SETS)


def pattern_quantities(sample: Sample, routes: tuple[str, ...], arbiter: Arbiter) -> np.ndarray:
    """Each route's first four quantities for one episode of each pattern, (seats, bands, 4, patterns)."""
    records = sample.records
    effects = route_effects(routes, sample.programme, records)
    recalled = recalls(effects, RecordedArbiters.of(records, sample.totals()[0]).rates(arbiter)[records.outcome])
    rows = [recalled * records.cancer, recalled * ~records.cancer, effects[:, :, READS], effects[:, :, ARBITRATIONS]]
    return np.stack(rows, axis=2)


def _running_totals(sample: Sample, below: np.ndarray, routes: tuple[str, ...], arbiter: Arbiter) -> np.ndarray:
    """(bands, quantities, points), from the weight of each pattern at or below each point, (points, patterns)."""
    running = np.empty((len(routes), 6, len(below)))
    running[:, :HIDDEN] = pattern_quantities(sample, routes, arbiter).mean(axis=0) @ below.T
    running[:, HIDDEN] = np.isin(routes, ["clear", "recall"])[:, None] * np.arange(len(below))
    running[:, CHANGED] = (np.array(routes) != "standard")[:, None] * below.sum(axis=1)
    return running


def _comparator(sample: Sample, against: str) -> np.ndarray:
    records, weight = sample.records, sample.totals()[0]
    if against == "current":
        return pattern_quantities(sample, ("standard",), "other_reader")[0, 0] @ weight
    flagged = records.reads.mean(axis=0) * weight
    return np.array([flagged @ records.cancer, flagged @ ~records.cancer, weight.sum(), 0])


Measure = Callable[[np.ndarray], np.ndarray]


def _measures(cancers: float, others: float, costs: Costs | None) -> dict[str, Measure]:
    """What each constraint bounds and what each goal maximises, from quantities on the first axis."""
    episodes = cancers + others
    measures: dict[str, Measure] = {
        "min_sensitivity": lambda q: q[TP] / cancers,
        "min_specificity": lambda q: 1 - q[FP] / others,
        "max_recall_rate": lambda q: (q[TP] + q[FP]) / episodes,
        "max_arbitration_rate": lambda q: q[THIRD_READS] / episodes,
        "max_reads_per_episode": lambda q: (q[FIRST_READS] + q[THIRD_READS]) / episodes,
        "youden": lambda q: q[TP] / cancers - q[FP] / others,
        "most_cancers": lambda q: q[TP] / cancers,
        "fewest_recalls": lambda q: -(q[TP] + q[FP]) / episodes,
        "fewest_reads": lambda q: -(q[FIRST_READS] + q[THIRD_READS]) / episodes,
    }
    if costs:
        measures["lowest_cost"] = lambda q: -human_cost(costs, q[FIRST_READS], q[THIRD_READS], q[TP] + q[FP]) / episodes
    return measures


def search_thresholds(
    sample: Sample,
    bins: np.ndarray,
    points: int,
    routes: tuple[str, ...],
    arbiter: Arbiter,
    search: Search,
    costs: Costs | None = None,
) -> Found:
    """`bins` is each development episode's first grid point at or above its score, among `points`.

    Ties go to more cancers, then fewer recalls, then fewer reads, then lower thresholds. A set that sends every
    episode the standard way is the current pathway under another name, and never qualifies.
    """
    below = np.cumsum(sample.totals(bins, points), axis=0)
    cancers, others = below[-1] @ sample.records.cancer, below[-1] @ ~sample.records.cancer
    measures, comparator = _measures(cancers, others, costs), _comparator(sample, search.against)
    stated = search.constraints.model_dump(exclude_none=True, exclude={"human_sees_all"})
    bounds = {
        key: float(measures[key](comparator) if bound == "current" else bound)
        for key, bound in (_IMPLIED_CONSTRAINTS[search.goal] | stated).items()
    }
    ranking = [measures[key] for key in (search.goal, "most_cancers", "fewest_recalls", "fewest_reads")]
    tuned = ("clear", "recall") if search.against == "mean_reader" else routes
    running = _running_totals(sample, below, tuned, arbiter)
    if search.against == "mean_reader":
        running[:, HIDDEN] = _running_totals(sample, below, routes, arbiter)[:, HIDDEN]

    frontier = Frontier(float(measures["max_recall_rate"](comparator)))
    best: tuple[float, ...] = ()
    chosen, qualified = None, 0
    for block in threshold_sets(running):
        totals = block.totals
        frontier.add(
            *(measures[key](totals) for key in ("min_sensitivity", "max_recall_rate", "max_reads_per_episode"))
        )
        keeps = totals[CHANGED] > _ROUNDING * (cancers + others)
        if search.constraints.human_sees_all:
            keeps &= totals[HIDDEN] == 0
        for key, bound in bounds.items():
            value = measures[key](totals)
            keeps &= value >= bound - _ROUNDING if key.startswith("min") else value <= bound + _ROUNDING
        left, rank = np.flatnonzero(keeps), []
        qualified += len(left)
        for measure in ranking if len(left) else ():
            value = measure(totals[:, left]).round(10)
            rank.append(value.max())
            left = left[value == rank[-1]]
        if tuple(rank) > best:
            best, chosen = tuple(rank), block.points(left[0])
    return Found(chosen, count_sets(points, len(routes) - 1), qualified, frontier.points())
