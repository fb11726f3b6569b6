"""Lay a locked pathway's thresholds over other episodes. A device or version that it does not name gets none."""

from collections.abc import Iterator, Sequence
from itertools import compress, product

import numpy as np
import pandas as pd

from doubleread.cohort import NO_SCORE, SCORE
from doubleread.cohort.versions import with_version_of
from doubleread.config.base import suggestion
from doubleread.config.lock_file import UNNAMED_SCORE, Lock, Stratum
from doubleread.config.pathway import Pathway
from doubleread.errors import InputError
from doubleread.facts import Fact, Name
from doubleread.ingest.spelling import code_key, in_quotes
from doubleread.pathways.fingerprint import can_tell_a_part, recognises
from doubleread.pathways.records import Programme

GROUPINGS = ("score_version", "device")  # in the order of `Scores.strata`
Place = tuple[str | None, str | None]  # a level of each, or None for any


def key_of(name: str | None) -> str | None:
    """What two spellings of a device or a version have in common."""
    return name and code_key(name).rstrip(".")


def place_of(entry: Stratum) -> Place:
    return key_of(entry.score_version), key_of(entry.device)


def score_for(name: str, pathway: Pathway, scores: Sequence[str]) -> str:
    """The lock's score among a cohort's. A lone score will do if it, or the lock's, was given no name."""
    assert pathway.locked
    wanted = pathway.score or pathway.locked.score
    if wanted in scores:
        return wanted
    if len(scores) == 1 and UNNAMED_SCORE in (wanted, *scores):
        return scores[0]
    raise InputError(
        f'pathways.{name}: it was locked for the score "{wanted}", which this cohort lacks. If that AI has another '
        f"name here, give it as `score` beside `locked`. {suggestion(wanted, scores)}"
    )


def with_stand_in(episodes: pd.DataFrame) -> pd.DataFrame:
    """The episodes with a constant in place of a score, for pathways with no AI."""
    return episodes.assign(**{SCORE + NO_SCORE: 0.0})


def is_reused(pathway: Pathway, episodes: pd.DataFrame, score: str) -> bool:
    if not (lock := pathway.as_locked):
        return False
    if lock.score == NO_SCORE:
        episodes, score = with_stand_in(episodes), NO_SCORE
    return recognises(lock.chosen_on, episodes, score)


def strata_of(episodes: pd.DataFrame) -> list[Place]:
    """As `Scores.strata`, with None for a column that the episodes lack. They have been through `with_version_of`."""
    versions, devices = (list(episodes[name].cat.categories) if name in episodes else [None] for name in GROUPINGS)
    return list(product(versions, devices))


def thresholds_for(lock: Lock, episodes: pd.DataFrame) -> np.ndarray:
    """(strata, bands - 1), with NaN where the lock has none."""
    named = [getattr(lock.thresholds[0], grouping) is not None for grouping in GROUPINGS]
    used = [by_lock and grouping in episodes for by_lock, grouping in zip(named, GROUPINGS, strict=True)]

    def matched_on(place: Place) -> tuple[str | None, ...]:
        return tuple(key_of(level) for level, counts in zip(place, used, strict=True) if counts)

    known: dict[tuple[str | None, ...], list[float]] = {}
    for entry in lock.thresholds:
        if known.setdefault(matched_on(place_of(entry)), entry.scores) != entry.scores:
            lacking = [f"`{name}`" for name in compress(GROUPINGS, named) if name not in episodes]
            raise InputError(
                f"The lock of {lock.pathway} has thresholds by {' and '.join(lacking)}, which these episodes do not "
                "record. Map that under `columns`, and give each file the column."
                if lacking
                else f"The lock of {lock.pathway} gives one device and version two sets of thresholds. Take one out."
            )
    none = [np.nan] * (len(lock.routes) - 1)
    return np.array([known.get(matched_on(place), none) for place in strata_of(episodes)])


def without_thresholds(lock: Lock, episodes: pd.DataFrame, score: str) -> list[Fact]:
    """Each device, version or pair of the two that has scored episodes and no thresholds."""
    episodes = with_version_of(episodes, score)
    columns = [grouping for grouping in GROUPINGS if grouping in episodes]
    if not columns:
        return []
    occurring = set(episodes.loc[episodes[SCORE + score].notna(), columns].drop_duplicates().itertuples(False, None))
    known = {grouping: {key_of(getattr(entry, grouping)) for entry in lock.thresholds} for grouping in GROUPINGS}
    found = []
    for place, thresholds in zip(strata_of(episodes), thresholds_for(lock, episodes), strict=True):
        levels = {grouping: level for grouping, level in zip(GROUPINGS, place, strict=True) if level is not None}
        if np.isnan(thresholds).any() and tuple(levels.values()) in occurring:
            new = [grouping for grouping, level in levels.items() if not known[grouping] & {None, key_of(level)}]
            named = {grouping: Name(levels[grouping]) for grouping in new or levels}
            found.append(Fact("stratum", **dict.fromkeys(GROUPINGS) | named))
    return list(dict.fromkeys(found))


def _in_words(strata: list[Place]) -> str:
    return ", ".join(" with ".join(map(in_quotes, filter(None, stratum))) for stratum in strata)


def usable_thresholds(lock: Lock, episodes: pd.DataFrame, score: str) -> np.ndarray:
    """As `thresholds_for`, but with none at all there is no pathway to judge."""
    episodes = with_version_of(episodes, score)
    thresholds = thresholds_for(lock, episodes)
    if np.isnan(thresholds).all():
        known = _in_words([(entry.score_version, entry.device) for entry in lock.thresholds])
        found = _in_words(strata_of(episodes))
        raise InputError(
            f"The lock of {lock.pathway} has thresholds for {known}, and none for these episodes, which are of "
            f"{found}. Spell the names as the lock does, or choose thresholds anew."
        )
    return thresholds


def lock_fit_notes(name: str, lock: Lock, episodes: pd.DataFrame, score: str) -> Iterator[Fact]:
    """Notes on devices and versions that the lock lacks, or that only one side records, so that none can be checked."""
    episodes = with_version_of(episodes, score)
    if unknown := without_thresholds(lock, episodes, score):
        yield Fact("lock_lacks_thresholds", name=name, strata=unknown)
    for grouping in GROUPINGS if len(lock.routes) > 1 else ():
        by_lock = getattr(lock.thresholds[0], grouping) is not None
        if by_lock and grouping not in episodes:
            yield Fact("grouping_unrecorded", grouping=grouping)
        elif grouping in episodes and not by_lock:
            levels = [Name(level) for level in episodes[grouping].cat.categories]
            yield Fact("grouping_not_in_lock", grouping=grouping, levels=levels)


def lock_notes(
    name: str, lock: Lock, episodes: pd.DataFrame, score: str, programme: Programme, reused: bool
) -> Iterator[Fact]:
    if reused:
        yield Fact("lock_reused", name=name)
    elif not can_tell_a_part(lock.chosen_on, episodes):
        yield Fact("lock_cannot_tell")
    yield from lock_fit_notes(name, lock, episodes, score)
    yield from origin_notes(lock, programme)


def origin_notes(lock: Lock, programme: Programme) -> Iterator[Fact]:
    for key in ("arbitration", "kept_reader"):
        if (then := getattr(lock.assumptions, key)) != (now := getattr(programme, key)):
            yield Fact("locked_otherwise", key=key, then=then, now=now)
    if lock.origin and lock.origin.synthetic:
        yield Fact("locked_on_synthetic")
