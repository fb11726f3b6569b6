"""Who reads with whom on one day, from a finished run's model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from doubleread.config import limits
from doubleread.errors import InputError
from doubleread.pairing.optimal import Matcher, pair_cost
from doubleread.pairing.strategies import SORTING, Rota, Schedule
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


def _rank_cost(strategy: str, measure: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """A cost that is least for a sorting strategy's own pairs within each group, and next least for pairs like them."""
    cost = np.zeros((len(measure), len(measure)))
    for own in groups:
        seat = np.argsort(np.argsort(measure[own], kind="stable"))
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
    by_site = [np.array([j for j in paired if place[j] == site]) for site in sorted({place[j] for j in paired})]
    if strategy != "optimal":
        # The measure comes from all the model's readers, since its slope does.
        rates = np.hstack([posterior.rates.mean(axis=0), fitted.posterior.rates.mean(axis=0)])
        cost = _rank_cost(strategy, SORTING[strategy][0](rates)[: len(names)], by_site)
        pairs = Matcher(len(names), [pair for pair in allowed if set(pair) <= set(paired)]).match(cost)
    rota = Rota([own[None] for own in by_site], [len(own) / len(paired) for own in by_site])
    chosen, random = Schedule.of(np.array(pairs)), rota.schedule(Schedule.random)
    return Day(
        label,
        [(names[j], names[k]) for j, k in pairs],
        [names[j] for j in everyone if j not in paired],
        np.array([either[:, j, k] for j, k in pairs]),
        np.array([chosen.rates(each) - random.rates(each) for each in draws]),
    )
