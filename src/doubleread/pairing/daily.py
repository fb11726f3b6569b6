"""Who reads with whom on one day, from a finished run's model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from doubleread.config import limits
from doubleread.errors import InputError
from doubleread.pairing.optimal import Matcher, pair_cost
from doubleread.pairing.strategies import SORTING, Schedule
from doubleread.readers.model_file import FittedReaders
from doubleread.stats.streams import stream


@dataclass(frozen=True)
class Day:
    """`rates` is each pair's expected TPR and FPR, (pairs, 2). `gain` holds draws, (draws, 2), of the difference from
    pairing the same readers at random; that comparison keeps to their sites where the pairs have to.
    """

    label: str
    pairs: list[tuple[str, str]]
    spare: list[str]
    rates: np.ndarray
    gain: np.ndarray


def _random_schedule(paired: list[int], sites: list[str]) -> Schedule:
    """Every reader with each of the others at their site equally often."""
    edges = [(j, k) for j, k in combinations(paired, 2) if sites[j] == sites[k]]
    share = np.array([1 / (sum(sites[other] == sites[j] for other in paired) - 1) for j, _ in edges])
    first, second = np.array(edges).T
    return Schedule(first, second, share / share.sum())


def _rank_cost(strategy: str, rates: np.ndarray, paired: list[int], sites: list[str]) -> np.ndarray:
    """A cost that is least for a sorting strategy's own pairs within each site, and next least for pairs like them."""
    cost = np.zeros((len(sites), len(sites)))
    for site in {sites[j] for j in paired}:
        own = np.array([j for j in paired if sites[j] == site])
        seat = np.argsort(np.argsort(SORTING[strategy][0](rates)[own], kind="stable"))
        gap = 1 if strategy.startswith("similar") else len(own) // 2
        cost[np.ix_(own, own)] = (np.abs(seat[:, None] - seat) - gap) ** 2
    return cost


def pair_day(
    fitted: FittedReaders,
    label: str,
    readers: Collection[str],
    apart: Collection[frozenset[str]] = (),
    sites: Mapping[str, str] | None = None,
    strategy: str = "optimal",
) -> Day:
    """The pairs of a `strategy`, never two who are to be kept `apart`, within `sites` if given.

    A reader who is not in the model is taken for a typical one, with the population's uncertainty. Where someone has
    to sit out, a lottery on the day's `label` says who: letting the matching choose would always bench the same one.
    """
    names = sorted(readers)
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{label}: {', '.join(twice)} listed twice. List each reader once.")
    if len(names) > limits.READERS_PER_DAY:
        raise InputError(f"{label}: pairing takes at most {limits.READERS_PER_DAY} readers, not {len(names)}.")
    if sites is not None and (unplaced := [name for name in names if name not in sites]):
        raise InputError(f"{label}: no site is known for {', '.join(unplaced)}. Give it with --site READER SITE.")
    if fitted.tpr_weight is None:
        raise InputError("This model holds no lambda. Use the pairing_model.json of a finished run.")

    posterior = fitted.posterior.of(names, stream(0, fitted.cohort, "new readers"))
    place = [sites[name] if sites else "" for name in names]
    everyone = range(len(names))
    allowed = [
        (j, k)
        for j, k in combinations(everyone, 2)
        if place[j] == place[k] and frozenset((names[j], names[k])) not in apart
    ]
    draws = np.array([posterior.either(draw) for draw in range(len(posterior))])
    either, lottery = draws.mean(axis=0), stream(0, label, "spare").permutation(len(names)) + 1
    pairs = Matcher(len(names), allowed).match(pair_cost(either, fitted.tpr_weight), lottery)
    if not pairs:
        return Day(label, [], names, np.empty((0, 2)), np.zeros((len(posterior), 2)))
    paired = sorted(j for pair in pairs for j in pair)
    if strategy != "optimal":
        # The measure comes from all the model's readers, since its slope does.
        rates = np.hstack([posterior.rates.mean(axis=0), fitted.posterior.rates.mean(axis=0)])
        cost = _rank_cost(strategy, rates, paired, place)
        pairs = Matcher(len(names), [pair for pair in allowed if set(pair) <= set(paired)]).match(cost)
    chosen, random = Schedule.of(np.array(pairs)), _random_schedule(paired, place)
    return Day(
        label,
        [(names[j], names[k]) for j, k in pairs],
        [names[j] for j in everyone if j not in paired],
        np.array([either[:, j, k] for j, k in pairs]),
        np.array([chosen.rates(each) - random.rates(each) for each in draws]),
    )
