"""The `optimal` strategy: each day's pairs by exact weighted matching, at the exchange rate that the goal implies."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import rustworkx

from doubleread.pairing.strategies import Rota, Schedule

# The lambdas of the frontier. They also bracket the one that meets the goal.
TPR_WEIGHTS = (0.0, *np.geomspace(1e-3, 10, 9).tolist(), 1e3)
_RESOLUTION = 2**40
_BISECTIONS = 10


class Matcher:
    """The cheapest way to pair as many of `size` readers as can be, using only the `allowed` pairs."""

    def __init__(self, size: int, allowed: list[tuple[int, int]] | None = None) -> None:
        edges = list(combinations(range(size), 2)) if allowed is None else allowed
        self._ends = np.array(edges, dtype=int).reshape(-1, 2).T
        self._graph: rustworkx.PyGraph = rustworkx.PyGraph()
        self._graph.add_nodes_from(range(size))
        self._graph.add_edges_from([(j, k, number) for number, (j, k) in enumerate(edges)])

    def match(self, cost: np.ndarray, priority: np.ndarray | None = None) -> list[tuple[int, int]]:
        """`cost` is (size, size). If some must sit out, they are those of lowest `priority`, whatever the cost."""
        costs = cost[tuple(self._ends)]
        if not len(costs):
            return []
        gain = np.rint((costs.max() - costs) / (np.ptp(costs) or 1) * _RESOLUTION).astype(np.int64) + 1
        if priority is not None:
            gain += priority[self._ends].sum(axis=0) * len(cost) * _RESOLUTION
        matched = rustworkx.max_weight_matching(self._graph, max_cardinality=True, weight_fn=gain.tolist().__getitem__)
        return sorted((min(pair), max(pair)) for pair in matched)


def pair_cost(either: np.ndarray, tpr_weight: float) -> np.ndarray:
    """FPR - lambda × TPR of each pair, from their rates, (2, readers, readers)."""
    return either[1] - tpr_weight * either[0]


def best_schedule(rosters: np.ndarray, cost: np.ndarray) -> Schedule:
    """Each day's cheapest pairs. Days with the same readers are matched once."""
    distinct, day = np.unique(np.sort(rosters, axis=1), axis=0, return_inverse=True)
    matcher = Matcher(rosters.shape[1])
    return Schedule.of(np.array([roster[matcher.match(cost[roster[:, None], roster])] for roster in distinct])[day])


@dataclass
class Optimiser:
    """Optimal schedules for a `rota`, given the pairs' rates `either`."""

    rota: Rota
    either: np.ndarray
    schedules: dict[float, Schedule] = field(default_factory=dict)

    def schedule(self, tpr_weight: float) -> Schedule:
        if tpr_weight not in self.schedules:
            cost = pair_cost(self.either, tpr_weight)
            self.schedules[tpr_weight] = self.rota.schedule(lambda rosters: best_schedule(rosters, cost))
        return self.schedules[tpr_weight]

    def tpr_weight_for(self, goal: str) -> float:
        """The smallest lambda with a TPR no lower than random pairing's, or the largest with an FPR no higher.

        Both rates rise with lambda, so it is found by bisection, to a thousandth of the bracket around it.
        """
        tpr, fpr = self.rota.schedule(Schedule.random).rates(self.either)
        wants_cancers = goal == "most_cancers"

        def high_side(weight: float) -> bool:
            rates = self.schedule(weight).rates(self.either)
            return rates[1] > fpr + 1e-13 if wants_cancers else rates[0] >= tpr - 1e-13

        first = next((i for i, weight in enumerate(TPR_WEIGHTS) if high_side(weight)), None)
        if not first:
            return TPR_WEIGHTS[-1 if first is None else 0]
        low, high = TPR_WEIGHTS[first - 1 : first + 1]
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (low, middle) if high_side(middle) else (middle, high)
        return low if wants_cancers else high
