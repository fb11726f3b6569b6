"""Who reads with whom on one day, from a finished run's model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from doubleread.config import limits
from doubleread.errors import InputError
from doubleread.pairing.optimal import pair_cost
from doubleread.pairing.projection import Projection
from doubleread.pairing.rota import Shift
from doubleread.pairing.strategies import REFERENCE, SORTING, Schedule
from doubleread.pairing.workload import at_random, share_out
from doubleread.readers.model_file import FittedReaders
from doubleread.stats.streams import stream


@dataclass(frozen=True)
class PairRules:
    """Who may read with whom.

    Two who are to be kept `apart` never read together, and a role in `reads_with` reads only with the roles there.
    With `sites`, pairs keep to one: that of `moved`, or else the rota's, or else this one.
    """

    apart: Collection[frozenset[str]] = ()
    reads_with: Mapping[str, Collection[str]] = field(default_factory=dict)
    sites: Mapping[str, str] | None = None
    moved: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Day:
    """The `chosen` pairs, and `random` ones under the same rules and loads, with readers numbered as in the `Team`.

    `work` is what all pairs read: episodes if they are `counted`, or else one pair's days. `unpaired` says why each
    reader whom the rules leave no partner has none.
    """

    label: str
    chosen: Schedule
    random: Schedule
    work: float
    counted: bool
    unpaired: dict[str, str]


@dataclass(frozen=True)
class Team:
    """The readers of a rota. `rates` is their TPR and FPR, and then those of all the model's readers."""

    names: list[str]
    projection: Projection
    rates: np.ndarray

    @classmethod
    def of(cls, fitted: FittedReaders, readers: Collection[str], new: Collection[str] = ()) -> "Team":
        """The team of these `readers`. A `new` one is drawn from the population, whatever they read long ago."""
        if fitted.tpr_weight is None:
            raise InputError("This model holds no lambda. Use the pairing_model.json of a finished run.")
        names = sorted(set(readers))
        posterior = fitted.posterior.of(names, stream(0, fitted.cohort, "new readers"), new)
        rates = np.hstack([posterior.rates.mean(axis=0), fitted.posterior.rates.mean(axis=0)])
        return cls(names, Projection(replace(fitted, posterior=posterior)), rates)

    def cost(self, strategy: str, readers: np.ndarray, lots: np.random.Generator) -> np.ndarray:
        """The cost of pairing every two of these `readers`: least for the strategy's pairs, then for similar ones."""
        if strategy == REFERENCE:
            drawn = np.triu(lots.random((len(readers), len(readers))), 1)
            return drawn + drawn.T
        if strategy == "optimal":
            either = self.projection.matched_on[:, readers[:, None], readers]
            return pair_cost(either, self.projection.fitted.tpr_weight or 0)
        # The measure comes from all the model's readers, since its slope does.
        seat = np.argsort(np.argsort(SORTING[strategy][0](self.rates)[readers], kind="stable"))
        return (np.abs(seat[:, None] - seat) - (1 if strategy.startswith("similar") else len(readers) // 2)) ** 2.0


def _allowed(
    names: list[str], place: np.ndarray, roles: list[str], rules: PairRules
) -> tuple[np.ndarray, dict[str, str]]:
    """Who may read with whom, (readers, readers), and for each reader who is left with nobody, the cause."""
    suits = np.array([[other in rules.reads_with.get(role, roles) for other in roles] for role in roles])
    together = np.array([[frozenset((one, other)) not in rules.apart for other in names] for one in names])
    allowed, causes = ~np.eye(len(names), dtype=bool), dict[str, str]()
    steps = (
        (allowed, "nobody else reads that day"),
        (place[:, None] == place, 'nobody else reads at the site "{site}"'),
        (suits, 'a "{role}" reads with a {wanted}, and there is none{there}'),
        (suits.T, "everyone else{there} must read with another role"),
        (together, "--apart rules out every partner who is left"),
    )
    for rule, cause in steps:
        allowed = allowed & rule
        for j in np.flatnonzero(~allowed.any(axis=1)):
            wanted = " or ".join(f'"{role}"' for role in rules.reads_with.get(roles[j], ()))
            there = f' at "{place[j]}"' if place[j] else ""
            causes.setdefault(names[j], cause.format(site=place[j], role=roles[j], wanted=wanted, there=there))
    return allowed, causes


def _schedule(amounts: np.ndarray, numbers: np.ndarray) -> Schedule:
    j, k = np.nonzero(np.triu(amounts))
    return Schedule(numbers[j], numbers[k], amounts[j, k] / amounts[j, k].sum())


def pair_day(team: Team, label: str, shift: Shift, rules: PairRules, strategy: str) -> Day:
    """A `strategy`'s pairs, for everyone whom the `rules` leave a partner. The `label` draws the lots."""
    names = sorted(shift.readers)
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{label}: {', '.join(twice)} listed twice. List each reader once.")
    if len(names) > limits.READERS_PER_DAY:
        raise InputError(f"{label}: pairing takes at most {limits.READERS_PER_DAY} readers, not {len(names)}.")
    sites = dict.fromkeys(names, "") if rules.sites is None else {**rules.sites, **shift.sites, **rules.moved}
    if unplaced := [name for name in names if name not in sites]:
        raise InputError(f"{label}: no site is known for {', '.join(unplaced)}. Give it with --site READER SITE.")

    place, numbers = np.array([sites[name] for name in names]), np.searchsorted(team.names, names)
    allowed, unpaired = _allowed(names, place, [shift.roles.get(name, "") for name in names], rules)
    capacity, lots = np.array([shift.max_reads.get(name, 1.0) for name in names]), stream(0, label, "pairs")
    chosen, random = np.zeros((2, len(names), len(names)))
    for site in np.unique(place[allowed.any(axis=1)]):
        at_site = np.flatnonzero((place == site) & allowed.any(axis=1))
        among, cost = np.ix_(at_site, at_site), team.cost(strategy, numbers[at_site], lots)
        chosen[among] = share_out(cost, allowed[among], capacity[at_site], lots.permutation(len(at_site)) + 1)
        random[among] = at_random(allowed[among], chosen[among].sum(axis=1))
    schedules = _schedule(chosen, numbers), _schedule(random, numbers)
    return Day(label, *schedules, chosen.sum() / 2, bool(shift.max_reads), unpaired)
