"""Choose a pathway's thresholds on the development set: the best of every set on a grid that keeps the constraints."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from doubleread.config.settings import Costs, Search
from doubleread.pathways.costs import human_cost
from doubleread.pathways.enumeration import count_sets, threshold_sets
from doubleread.pathways.frontier import Frontier
from doubleread.pathways.imputation import recalls
from doubleread.pathways.metrics import METRICS, Totals
from doubleread.pathways.records import Programme, Records
from doubleread.pathways.routes import AI_ALONE, ARBITRATIONS, READS, SINGLE, STANDARD, Route, Routes, route_effects

# The quantities of a set of thresholds: first those of `Totals` that depend on it. `HIDDEN` counts the grid steps,
# and `CHANGED` the episodes, that go to routes on which some see no human and to routes other than the standard one.
QUANTITIES = 7
TP, FP, FOUND, FIRST_READS, THIRD_READS, HIDDEN, CHANGED = range(QUANTITIES)

Measure = Callable[[Totals], Any]
_FOUND, _SPECIFICITY, _RECALL_RATE = (METRICS[name] for name in ("found_sensitivity", "specificity", "recall_rate"))
_BOUNDED: dict[str, Measure] = {
    "min_sensitivity": METRICS["sensitivity"],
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
        "youden": (lambda t: _FOUND(t) + _SPECIFICITY(t), _NO_LOSS),
        "most_cancers": (_FOUND, {"max_recall_rate": "current"}),
        "fewest_recalls": (lambda t: -_RECALL_RATE(t), {"min_sensitivity": "current"}),
        "fewest_reads": (lambda t: -_BOUNDED["max_reads_per_episode"](t), _NO_LOSS),
        "lowest_cost": (lambda t: costs and -human_cost(t, costs) / t.episodes, _NO_LOSS),
    }


def quantities(records: Records, effects: np.ndarray, rates: np.ndarray, found_share: float) -> np.ndarray:
    """The first five for one episode of each pattern, (5, ..., patterns), from `effects` and the imputed `rates`.

    A `found_share` of 1 is the papers' assumption, that every flagged cancer is found.
    """
    kinds, recalled = records.kinds, recalls(effects, rates)
    worth = records.cancer if found_share == 1 else (kinds.detected + found_share * kinds.missed)[records.kind]
    of_recalls = recalled * records.cancer, recalled * ~records.cancer, recalled * worth
    return np.array(np.broadcast_arrays(*of_recalls, effects[..., READS, :], effects[..., ARBITRATIONS, :]))


@dataclass(frozen=True)
class Binned:
    """The development episodes by their first grid point at or above their score, and last those with no score.

    `weight` is (points + 1, patterns), and `rates` the imputed arbiter's recall rate for each of those.
    """

    programme: Programme
    records: Records
    weight: np.ndarray
    rates: np.ndarray

    def totals(self, route: Route, found_share: float) -> np.ndarray:
        """The first five quantities of each bin on this route, (5, points + 1)."""
        effect = route_effects((route,), self.programme, self.records).mean(axis=0)
        return (quantities(self.records, effect, self.rates, found_share) * self.weight).sum(axis=2)


def _running_totals(binned: Binned, routes: Routes, tuned: Routes, found_share: float) -> np.ndarray:
    """Each route's totals at or below each point, with the unscored on the standard way: (bands, QUANTITIES, points).

    The pathway takes the `routes`, and its accuracy is judged as if it took the `tuned` ones.
    """
    below, unscored = binned.weight[:-1].sum(axis=1).cumsum(), binned.totals(STANDARD, found_share)[:, -1:]
    running = np.empty((len(routes), QUANTITIES, len(below)))
    running[:, :HIDDEN] = [binned.totals(route, found_share)[:, :-1].cumsum(axis=1) + unscored for route in tuned]
    running[:, HIDDEN] = np.outer([not route.human_sees_all for route in routes], np.arange(len(below)))
    running[:, CHANGED] = np.outer([route is not STANDARD for route in tuned], below)
    return running


def search_thresholds(
    binned: Binned, routes: Routes, found_share: float, search: Search, costs: Costs | None = None
) -> Found:
    """Cancers count as they would be found, but for a stated `min_sensitivity`, and against the mean reader.

    Ties go to more cancers, then fewer recalls, then fewer reads, then lower thresholds. A set that sends every
    episode the standard way is the current pathway under another name, and never qualifies.
    """
    rival, tuned = STANDARD, routes
    if search.against == "mean_reader":
        either = replace(binned.programme, kept_reader="random")
        binned = replace(binned, programme=either, weight=np.vstack([binned.weight[:-1], 0 * binned.weight[-1]]))
        rival, tuned, found_share = SINGLE, AI_ALONE, 1
    cancers, others = (binned.weight.sum(axis=0) @ side for side in (binned.records.cancer, ~binned.records.cancer))

    def totals_of(own: np.ndarray) -> Totals:
        return Totals(cancers, others, np.nan, 0, own[TP], own[FP], own[FOUND], 0, own[FIRST_READS], own[THIRD_READS])

    goals, comparator = _goals(costs), totals_of(binned.totals(rival, found_share).sum(axis=1))
    stated = search.constraints.model_dump(exclude_none=True, exclude={"human_sees_all"})
    bounds = []
    for key, bound in (goals[search.goal][1] | stated).items():
        bounded = _FOUND if (key, bound) == ("min_sensitivity", "current") else _BOUNDED[key]
        bounds.append((bounded, key.startswith("min"), float(bounded(comparator) if bound == "current" else bound)))
    ranking = [goals[key][0] for key in (search.goal, "most_cancers", "fewest_recalls", "fewest_reads")]

    frontier = Frontier(float(_RECALL_RATE(comparator)))
    best: tuple[float, ...] = ()
    chosen, qualified = None, 0
    for block in threshold_sets(_running_totals(binned, routes, tuned, found_share)):
        totals = totals_of(block.totals)
        frontier.add(totals)
        keeps = block.totals[CHANGED] > _ROUNDING * (cancers + others)
        if search.constraints.human_sees_all:
            keeps &= block.totals[HIDDEN] == 0
        for bounded, least, bound in bounds:
            keeps &= bounded(totals) >= bound - _ROUNDING if least else bounded(totals) <= bound + _ROUNDING
        left, rank = np.flatnonzero(keeps), []
        qualified += len(left)
        for measure in ranking if len(left) else ():
            value = measure(totals_of(block.totals[:, left])).round(10)
            rank.append(value.max())
            left = left[value == rank[-1]]
        if tuple(rank) > best:
            best, chosen = tuple(rank), block.points(left[0])
    return Found(chosen, count_sets(len(binned.weight) - 1, len(routes) - 1), qualified, frontier.points())
