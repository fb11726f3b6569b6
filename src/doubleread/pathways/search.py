"""Choose a pathway's thresholds on the development set: the best of every set on a grid that keeps the constraints."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from doubleread.config.settings import Arbiter, Costs, Search
from doubleread.pathways.costs import human_cost
from doubleread.pathways.enumeration import count_sets, threshold_sets
from doubleread.pathways.frontier import Frontier
from doubleread.pathways.imputation import RecordedArbiters, recalls
from doubleread.pathways.metrics import METRICS, Totals
from doubleread.pathways.routes import AI_ALONE, ARBITRATIONS, READS, STANDARD, Routes, route_effects
from doubleread.pathways.sample import Sample

# The quantities of a set of thresholds: first those of `Totals` that depend on it. `HIDDEN` counts the grid steps,
# and `CHANGED` the episodes, that go to routes on which some see no human and to routes other than the standard one.
TP, FP, FIRST_READS, THIRD_READS, HIDDEN, CHANGED = range(6)

Measure = Callable[[Totals], Any]
_SENSITIVITY, _SPECIFICITY, _RECALL_RATE = (METRICS[name] for name in ("sensitivity", "specificity", "recall_rate"))
_BOUNDED: dict[str, Measure] = {
    "min_sensitivity": _SENSITIVITY,
    "min_specificity": _SPECIFICITY,
    "max_recall_rate": _RECALL_RATE,
    "max_arbitration_rate": lambda t: t.arbitrations / t.episodes,
    "max_reads_per_episode": lambda t: METRICS["human_reads"](t) / t.episodes,
}
_NO_LOSS = {"min_sensitivity": "current", "min_specificity": "current"}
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


def _goals(costs: Costs | None) -> dict[str, tuple[Measure, dict[str, str]]]:
    """What each goal maximises, and the constraints that it implies."""
    return {
        "youden": (lambda t: _SENSITIVITY(t) + _SPECIFICITY(t), _NO_LOSS),
        "most_cancers": (_SENSITIVITY, {"max_recall_rate": "current"}),
        "fewest_recalls": (lambda t: -_RECALL_RATE(t), {"min_sensitivity": "current"}),
        "fewest_reads": (lambda t: -_BOUNDED["max_reads_per_episode"](t), _NO_LOSS),
        "lowest_cost": (lambda t: costs and -human_cost(t, costs) / t.episodes, _NO_LOSS),
    }


def pattern_quantities(sample: Sample, routes: Routes, arbiter: Arbiter) -> np.ndarray:
    """Each route's first four quantities for one episode of each pattern, (seats, bands, 4, patterns)."""
    records = sample.records
    effects = route_effects(routes, sample.programme, records)
    recalled = recalls(effects, RecordedArbiters.of(records, sample.totals()).rates(arbiter)[0, records.kind])
    rows = [recalled * records.cancer, recalled * ~records.cancer, effects[:, :, READS], effects[:, :, ARBITRATIONS]]
    return np.stack(rows, axis=2)


def _running_totals(sample: Sample, below: np.ndarray, routes: Routes, tuned: Routes, arbiter: Arbiter) -> np.ndarray:
    """(bands, quantities, points), from the weight of each pattern at or below each point, (points, patterns).

    The pathway takes the `routes`, and its accuracy is judged as if it took the `tuned` ones.
    """
    running = np.empty((len(routes), 6, len(below)))
    running[:, :HIDDEN] = pattern_quantities(sample, tuned, arbiter).mean(axis=0) @ below.T
    running[:, HIDDEN] = np.outer([not route.human_sees_all for route in routes], np.arange(len(below)))
    running[:, CHANGED] = np.outer([route is not STANDARD for route in tuned], below.sum(axis=1))
    return running


def _comparator(sample: Sample, against: str) -> np.ndarray:
    records, weight = sample.records, sample.totals()[0]
    if against == "current":
        return pattern_quantities(sample, (STANDARD,), "other_reader")[0, 0] @ weight
    flagged = records.reads.mean(axis=0) * weight
    return np.array([flagged @ records.cancer, flagged @ ~records.cancer, weight.sum(), 0])


def search_thresholds(
    sample: Sample,
    bins: np.ndarray,
    points: int,
    routes: Routes,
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

    def totals_of(quantities: np.ndarray) -> Totals:
        return Totals(cancers, others, *quantities[:HIDDEN])

    goals, comparator = _goals(costs), totals_of(_comparator(sample, search.against))
    stated = search.constraints.model_dump(exclude_none=True, exclude={"human_sees_all"})
    bounds = {
        key: float(_BOUNDED[key](comparator) if bound == "current" else bound)
        for key, bound in (goals[search.goal][1] | stated).items()
    }
    ranking = [goals[key][0] for key in (search.goal, "most_cancers", "fewest_recalls", "fewest_reads")]
    running = _running_totals(sample, below, routes, AI_ALONE if search.against == "mean_reader" else routes, arbiter)

    frontier = Frontier(float(_RECALL_RATE(comparator)))
    best: tuple[float, ...] = ()
    chosen, qualified = None, 0
    for block in threshold_sets(running):
        totals = totals_of(block.totals)
        frontier.add(_SENSITIVITY(totals), _RECALL_RATE(totals), _BOUNDED["max_reads_per_episode"](totals))
        keeps = block.totals[CHANGED] > _ROUNDING * (cancers + others)
        if search.constraints.human_sees_all:
            keeps &= block.totals[HIDDEN] == 0
        for key, bound in bounds.items():
            value = _BOUNDED[key](totals)
            keeps &= value >= bound - _ROUNDING if key.startswith("min") else value <= bound + _ROUNDING
        left, rank = np.flatnonzero(keeps), []
        qualified += len(left)
        for measure in ranking if len(left) else ():
            value = measure(totals_of(block.totals[:, left])).round(10)
            rank.append(value.max())
            left = left[value == rank[-1]]
        if tuple(rank) > best:
            best, chosen = tuple(rank), block.points(left[0])
    return Found(chosen, count_sets(points, len(routes) - 1), qualified, frontier.points())
