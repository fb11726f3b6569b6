"""What a lock expects of each subgroup of women and each site, whatever the mix of women in a month.

A site whose women grow younger rightly recalls more. So an episode is expected to have its device's rate plus an effect
for each of its levels, and a level is expected to have the mean of that over the month's episodes.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from doubleread.cohort import Cohort
from doubleread.config.lock_file import Expected, Grouping, LevelRates
from doubleread.ingest.assemble.subgroups import number_in
from doubleread.ingest.assemble.tables import MISSING_LEVEL
from doubleread.monitoring.expected import (
    BANDS,
    BY_LOT,
    RECALLED,
    Estimator,
    by_level,
    kind_of,
    standard_error,
    stratum_rates,
    variation,
)
from doubleread.pathways.locked import GROUPINGS, key_of, strata_of
from doubleread.readers.dominance import NOBODY, dominant_readers

_FEWEST_APART = 20  # episodes that tell levels apart, below which those share one effect


def is_by_group(metric: str) -> bool:
    return kind_of(metric) in (BANDS, RECALLED) and metric != BY_LOT


def level_effects(members: sparse.csr_array, weight: np.ndarray, base: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The effects, (levels,), that give each level its rate when they are added to its episodes' `base` rates.

    `members` is (levels, episodes), over all groupings. These are the normal equations of a linear model. They take
    nothing from the episodes' results but the `rates`, so they give away no more of those than the rates do.
    """
    overlap = (members.multiply(weight) @ members.T).toarray()
    excess = overlap.diagonal() * rates - members @ (weight * base)
    sizes, directions = np.linalg.eigh(overlap)
    known = sizes > _FEWEST_APART
    return directions[:, known] @ (excess @ directions[:, known] / sizes[known])


def personal_episodes(cohort: Cohort, levels: pd.DataFrame) -> np.ndarray:
    """Which rows of `levels`, some of the cohort's episodes and groupings, have a level that would show one reader.

    That is a level that is withheld from results/share/ for this reason. If one reader dominates some other combination
    of levels, it is all of them.
    """
    withheld = {cohort.groupings[group]: names for group, names in cohort.info.personal_levels.items()}
    personal = levels.isin(withheld).any(axis="columns").to_numpy()
    if cohort.reads.empty:
        return personal
    combination = levels[~personal].groupby(list(levels), observed=True).ngroup()
    codes = combination.reindex(cohort.episodes.index, fill_value=-1).to_numpy()
    return personal | (dominant_readers(cohort.reads, codes) != NOBODY).any()


def groups_of_women(cohort: Cohort, episodes: pd.DataFrame) -> dict[str, str]:
    """The column of each subgroup and of the site, but for those of people and those that only cancers have."""
    left_out = (*GROUPINGS, *cohort.info.personal_groupings)
    return {
        name: column
        for name, column in cohort.groupings.items()
        if name not in left_out and episodes[column].notna().all() and episodes[column].nunique() > 1
    }


def _add_effects(
    levels: Sequence[tuple[LevelRates, np.ndarray]], metric: str, weight: np.ndarray, base: np.ndarray
) -> None:
    """Each of the `levels` comes with its episodes' places. An episode that the rate is not about has no `weight`."""
    if rated := [(level, rows) for level, rows in levels if metric in level.rates]:
        places, ends = np.concatenate([rows for _, rows in rated]), np.cumsum([0, *(len(rows) for _, rows in rated)])
        members = sparse.csr_array((np.ones(len(places)), places, ends), (len(rated), len(weight)))
        effects = level_effects(members, weight, base, np.array([level.rates[metric].value for level, _ in rated]))
        for (level, _), effect in zip(rated, effects.tolist(), strict=True):
            level.effects[metric] = round(effect, 4)


def by_group(
    cohort: Cohort,
    episodes: pd.DataFrame,
    chance: pd.DataFrame,
    stratum: np.ndarray,
    expected: Expected,
    estimator: Estimator,
) -> list[Grouping]:
    """A lock's groupings, to go with what is `expected` by device."""
    chance, test = chance[list(filter(is_by_group, chance))], ~episodes["development"].to_numpy()
    weight, groupings, placed = episodes["weight"].to_numpy()[test], [], []
    for name, column in groups_of_women(cohort, episodes).items():
        table = episodes.loc[test, [column]]
        levels = [
            LevelRates(level=level[column], band=cohort.info.bands.get(name, {}).get(level[column]), rates=rates)
            for level, rates in by_level(table, chance[test], weight, personal_episodes(cohort, table), estimator)
            if rates and level[column] != MISSING_LEVEL
        ]
        if levels:
            measured = variation(episodes, chance, episodes[column].cat.codes.to_numpy())
            allowed = {metric: max(measured[metric], expected.variation[metric]) for metric in chance}
            groupings.append(Grouping(group=name, variation=allowed, levels=levels))
            placed += [(level, np.flatnonzero(table[column] == level.level)) for level in groupings[-1].levels]
    # Secret random weights blur how many episodes two levels have in common, which the effects would otherwise hint at.
    rng = np.random.default_rng(int.from_bytes(estimator.secret))
    blurred = rng.exponential(weight / weight.mean())
    for metric in chance:
        base = stratum_rates(expected, strata_of(episodes), metric)[0, stratum[test]]
        _add_effects(placed, metric, blurred * chance[metric].notna().to_numpy()[test], base)
    return groupings


def level_places(grouping: Grouping, recorded: pd.Series) -> np.ndarray:
    """Each live episode's place among the grouping's levels, or −1 if the lock has no such level."""
    known = {key_of(level.level): place for place, level in enumerate(grouping.levels)}
    places = np.array([known.get(key_of(name), -1) for name in recorded.cat.categories])
    numbers = np.array([number_in(name) for name in recorded.cat.categories])
    for place, level in enumerate(grouping.levels):
        if level.band:
            least, above = np.array(level.band, float)  # no number passes an open end, which is NaN
            places[~(np.isnan(numbers) | (numbers < least) | (numbers >= above))] = place
    return places[recorded.cat.codes]


def level_rates(
    expected: Expected, places: Mapping[str, np.ndarray], metric: str, base: np.ndarray, complete: np.ndarray
) -> Iterator[tuple[Grouping, np.ndarray, np.ndarray]]:
    """For each grouping in `places`, each episode's expected rate and its standard error; NaN where it has no level.

    The effects hold only all together. So where an episode's groupings are not `complete`, it has its level's own rate.
    """
    figures = {}
    for grouping in expected.by_group or ():
        if grouping.group in places:
            rows = [
                (rate.value, standard_error(rate, expected.level), level.effects.get(metric, 0))
                if (rate := level.rates.get(metric))
                else (np.nan, np.nan, 0)
                for level in grouping.levels
            ]
            figures[grouping.group] = grouping, np.array([*rows, (np.nan, np.nan, 0)])[places[grouping.group]].T
    adjusted = base + sum(effect for _, (_, _, effect) in figures.values())
    for grouping, (rate, error, _) in figures.values():
        yield grouping, np.where(complete & ~np.isnan(rate), adjusted, rate), error
