"""Choose a pathway's thresholds on the development set: the best of every set on a grid that keeps the constraints."""

from dataclasses import dataclass, replace

import numpy as np

from doubleread.config.pathway import Search
from doubleread.config.settings import Costs
from doubleread.pathways import constraints
from doubleread.pathways.constraints import Caution, Constraints, Measure
from doubleread.pathways.enumeration import count_sets, threshold_sets
from doubleread.pathways.frontier import Frontier
from doubleread.pathways.imputation import recalls
from doubleread.pathways.metrics import Totals, cost_metric
from doubleread.pathways.records import Programme, Records
from doubleread.pathways.routes import (
    AI_ALONE,
    ARBITRATIONS,
    READS,
    SINGLE,
    STANDARD,
    Route,
    Routes,
    has_extra_read,
    route_effects,
)

# The quantities of a set of thresholds: first those of `Totals` that depend on it. `HIDDEN` counts the grid steps,
# and `CHANGED` the episodes, that go to routes on which some see no human and to routes other than the standard one.
QUANTITIES = 7
TP, FP, FOUND, FIRST_READS, THIRD_READS, HIDDEN, CHANGED = range(QUANTITIES)

_NO_LOSS = {"min_sensitivity": constraints.WITHIN_MARGIN, "min_specificity": "current"}
_DEFAULT_SETS, _DEFAULT_POINTS = 4_500_000, 400


@dataclass(frozen=True)
class Found:
    """The chosen grid `points`, or None if no set qualifies. `frontier` is that of `Frontier.points`.

    Of all the `sets`, so many are `hopeful`, and keep the constraints by their estimates, and so many `qualified`.
    """

    points: tuple[int, ...] | None
    sets: int
    hopeful: int
    qualified: int
    frontier: np.ndarray


def grid_size(search: Search, thresholds: int) -> int:
    """The grid that the config asks for, or else the finest that is searched in under a second."""
    return search.grid or max(n for n in range(2, _DEFAULT_POINTS + 1) if count_sets(n, thresholds) <= _DEFAULT_SETS)


def _goals(costs: Costs | None) -> dict[str, tuple[Measure, dict[str, str]]]:
    """What each goal maximises, and the constraints that it implies."""
    cost = cost_metric(costs) if costs else None
    return {
        "youden": (lambda t: constraints.FOUND(t) + constraints.SPECIFICITY(t), _NO_LOSS),
        "most_cancers": (constraints.FOUND, {"max_recall_rate": "current"}),
        "more_cancers": (constraints.FOUND, {"min_specificity": constraints.WITHIN_MARGIN}),
        "fewest_recalls": (lambda t: -constraints.RECALL_RATE(t), {"min_sensitivity": constraints.WITHIN_MARGIN}),
        "fewest_reads": (lambda t: -constraints.reads_per_episode(t), _NO_LOSS),
        "lowest_cost": (lambda t: cost and -cost(t) / t.episodes, _NO_LOSS),
    }


def quantities(records: Records, effects: np.ndarray, rates: np.ndarray, found_share: float) -> np.ndarray:
    """The cancers flagged, false recalls, cancers found, reads and arbitrations that one episode of each pattern
    adds, (5, ..., patterns), from its `effects` and the imputed arbiter's `rates`.

    A `found_share` of 1 is the papers' assumption, that every flagged cancer is found.
    """
    kinds, recalled = records.kinds, recalls(effects, rates)
    found = np.maximum(kinds.detected + found_share * kinds.missed, kinds.confirmed)
    worth = records.cancer if found_share == 1 else found[records.kind]
    of_recalls = recalled * records.cancer, recalled * ~records.cancer, recalled * worth
    return np.array(np.broadcast_arrays(*of_recalls, effects[..., READS, :], effects[..., ARBITRATIONS, :]))


@dataclass(frozen=True)
class Binned:
    """The development episodes by their first grid point at or above their score, and last those with no score.

    `weight` is (points + 1, patterns). `rates` is the imputed arbiter's recall rate for each of those, and `fewest`
    and `most` are the ends of its range. At the lower end, a share of the recorded recalls on the AI's flags is
    `upheld`.
    """

    programme: Programme
    records: Records
    weight: np.ndarray
    rates: np.ndarray
    fewest: np.ndarray
    most: np.ndarray
    upheld: float

    def _effect(self, route: Route) -> np.ndarray:
        return route_effects((route,), self.programme, self.records).mean(axis=0)

    def totals(self, route: Route, found_share: float) -> np.ndarray:
        """The `quantities` of each bin on this route, (5, points + 1)."""
        return (quantities(self.records, self._effect(route), self.rates, found_share) * self.weight).sum(axis=2)

    def risks(self, route: Route) -> np.ndarray:
        """The cancers lost and newly flagged, the false recalls added and dropped, and the cancers lost if the arbiter
        is sceptical of the AI's flags: (5, points). Each is under the end of the arbiter's range that is worse for it.
        """
        kinds, effect = self.records.kinds, self._effect(route)
        fewest, most = recalls(effect, self.fewest), recalls(effect, self.most)
        chances = 1 - fewest, fewest, most, 1 - most, 1 - recalls(effect, self.fewest, self.upheld)
        cleared, recalled = ~kinds.cancer & ~kinds.recalled, ~kinds.cancer & kinds.recalled
        among = kinds.detected, kinds.missed, cleared, recalled, kinds.detected
        return np.array(
            [
                (chance * self.weight)[:-1] @ counted[self.records.kind]
                for chance, counted in zip(chances, among, strict=True)
            ]
        )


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
    binned: Binned,
    routes: Routes,
    found_share: float,
    search: Search,
    caution: Caution | None,
    costs: Costs | None,
    spared: float = 0,
) -> Found:
    """With no `caution`, and against the mean reader, the constraints need hold on the estimates only.

    With it, sets that lose few cancers even if the arbiter is sceptical of the AI's flags come before all others.
    Ties go to more cancers, then fewer recalls, then fewer reads, then lower thresholds. A set that sends every
    episode the standard way is the current pathway under another name, and never qualifies. The goal
    `more_cancers` may use half of the margin on specificity, `spared`, which leaves the test set room to confirm it.
    """
    rival, tuned = STANDARD, routes
    if search.against == "mean_reader":
        either = replace(binned.programme, kept_reader="random")
        binned = replace(binned, programme=either, weight=np.vstack([binned.weight[:-1], 0 * binned.weight[-1]]))
        rival, tuned, found_share, caution = SINGLE, AI_ALONE, 1, None
    cancers, others = (binned.weight.sum(axis=0) @ side for side in (binned.records.cancer, ~binned.records.cancer))

    def totals_of(sums: np.ndarray) -> Totals:
        return Totals(
            cancers, others, np.nan, 0, sums[TP], sums[FP], sums[FOUND], 0, sums[FIRST_READS], sums[THIRD_READS]
        )

    goals, comparator = _goals(costs), totals_of(binned.totals(rival, found_share).sum(axis=1))
    stated = search.constraints.model_dump(exclude_none=True, exclude={"human_sees_all"})
    today = constraints.arbitration_rate(comparator)
    arbitrations = max(today, 0.5) if found_share == 1 else constraints.usual_arbitration_limit(today)
    usual = {"max_arbitration_rate": arbitrations}
    if has_extra_read(tuned):
        usual["max_reads_per_episode"] = constraints.reads_per_episode(comparator) + constraints.MOST_EXTRA_READS
    slack = {"min_specificity": spared / 2, "min_sensitivity": caution.acceptable_loss if caution else 0}
    asked = Constraints(goals[search.goal][1] | stated, comparator, slack)
    all_told = replace(asked, bounds={**usual, **asked.bounds})
    ranking = [goals[key][0] for key in (search.goal, "most_cancers", "fewest_recalls", "fewest_reads")]
    risks = np.cumsum([binned.risks(route) for route in routes], axis=2)

    frontier = Frontier(float(constraints.RECALL_RATE(comparator)))
    best: tuple[float, ...] = ()
    chosen, hopeful, qualified = None, 0, 0
    for block in threshold_sets(_running_totals(binned, routes, tuned, found_share)):
        totals = totals_of(block.totals)
        frontier.add(totals)
        keeps = all_told.kept(totals) & (block.totals[CHANGED] > 1e-9 * (cancers + others))
        left = np.flatnonzero(keeps & (block.totals[HIDDEN] == 0) if search.constraints.human_sees_all else keeps)
        hopeful += len(left)
        sturdy = left
        if caution:
            at_risk = block.summed(risks, left)
            sure = asked.surely_kept(totals_of(block.totals[:, left]), at_risk, caution)
            left, sturdy = left[sure], left[sure & caution.leans_on_nobody(at_risk[-1], at_risk[1], cancers)]
        qualified, rank = qualified + len(left), [float(len(sturdy) > 0)] if len(left) else []
        left = sturdy if len(sturdy) else left
        for measure in ranking if len(left) else ():
            value = measure(totals_of(block.totals[:, left])).round(10)
            rank.append(value.max())
            left = left[value == rank[-1]]
        if tuple(rank) > best:
            best, chosen = tuple(rank), block.points(left[0])
    return Found(chosen, count_sets(len(binned.weight) - 1, len(routes) - 1), hopeful, qualified, frontier.points())
