"""Find the groupings whose levels are people: readers, arbiters or clients. They are never shared."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from doubleread.cohort import GROUP, Cohort
from doubleread.ingest.assemble.tables import MISSING_LEVEL

_NEARLY_ALL = 0.9
_TINY, _MANY = 10, 20  # episodes in a level; levels in a grouping
_TITLE = re.compile(r"(dr|prof|doctor)\b", re.IGNORECASE)
_READER_WORDS = re.compile("reader|radiologist|arbiter|observer|läsare|leser|lezer|lecteur|befunder", re.IGNORECASE)


def _crossed(level: np.ndarray, other: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(np.ravel_multi_index((level, other), shape), minlength=math.prod(shape)).reshape(shape)


def _follows_clients(episodes: pd.DataFrame, level: np.ndarray, named: np.ndarray) -> bool:
    """There is about a level to each client, or most episodes lie in many tiny levels."""
    sizes = np.bincount(level[named])
    sizes = sizes[sizes > 0]
    if "client" in episodes and np.count_nonzero(np.bincount(episodes["client"][named])) * _NEARLY_ALL <= len(sizes):
        return True
    return bool(len(sizes) > _MANY and 2 * sizes[sizes < _TINY].sum() > sizes.sum())


def _follows_arbiters(episodes: pd.DataFrame, level: np.ndarray) -> bool:
    """It has one value, such as a blank, but for the arbitrated. A column that describes cancers may look alike."""
    arbitrated = episodes["arbitrated"].to_numpy()
    filled = level != np.bincount(level[~arbitrated], minlength=1).argmax()
    both = filled & arbitrated
    follows = both.sum() > max(_NEARLY_ALL * filled.sum(), arbitrated.sum() / 4)
    return bool(follows and episodes["cancer"][both].mean() < _NEARLY_ALL)


def _follows_readers(reads: pd.DataFrame, level: np.ndarray, named: np.ndarray, place: bool) -> bool:
    """Half of the levels have a reader of their own: one who reads nearly all of it, and far less of the others.

    That is tried for any seat and for each. Two readers who keep to a level are a team, and not its own: if they
    swap seats, or if the grouping is said to be a `place`.
    """
    reads = reads[named[reads["episode"]]]
    at, reader = level[reads["episode"]], reads["reader"].cat
    shape = (int(level.max()) + 1, len(reader.categories))
    sizes = np.bincount(at[np.diff(reads["episode"], prepend=-1) > 0], minlength=shape[0])[:, None]
    judged, team = sizes[:, 0] >= _TINY, np.zeros(shape[0], bool)
    for seat in (None, 1, 2) if judged.sum() > named.all() else ():  # a lone level counts only beside blanks
        rows = slice(None) if seat is None else reads["position"].to_numpy() == seat
        counts = _crossed(at[rows], reader.codes.to_numpy()[rows], shape)
        own = (counts >= _NEARLY_ALL * sizes) & (2 * (counts.sum(axis=0) - counts) <= sizes.sum() - sizes)
        team = (team & place) | ((own & (counts >= _NEARLY_ALL * counts.sum(axis=0))).sum(axis=1) > 1)
        if (own.any(axis=1) & ~team)[judged].mean() >= 0.5:
            return True
    return False


def _moves_one_seat(episodes: pd.DataFrame, level: np.ndarray) -> bool:
    """Which of two disagreeing readers recalls depends on the level: clearly, and by 5 points or more.

    A kind of case, a device or a site moves both seats alike. Only who sits in a seat moves one of them.
    """
    first, second = episodes["recall_1"].to_numpy(), episodes["recall_2"].to_numpy()
    split = first != second
    counts = _crossed(level[split], first[split], (int(level.max()) + 1, 2))
    counts = counts[counts.any(axis=1)]
    if len(counts) < 2 or not counts.any(axis=0).all():
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_square, freedom = ((counts - expected) ** 2 / expected).sum(), len(counts) - 1
    return bool(chdtrc(freedom, chi_square) < 0.001 and chi_square - freedom > 0.01 * counts.sum())


def _is_a_name(level: str, readers: set[str]) -> bool:
    """It has a title, or a reader's id in it. Ids such as 1 and A are as likely to be devices."""
    known = readers & {level.casefold(), *re.findall(r"\w+", level.casefold())}
    return bool(_TITLE.match(level)) or any(len(each) > 1 and not each.isdecimal() for each in known)


def _is_personal(cohort: Cohort, column: pd.Series, header: str) -> bool:
    episodes, reads = cohort.episodes, cohort.reads
    level, named = column.cat.codes.to_numpy(), (column != MISSING_LEVEL).to_numpy()
    readers = set() if reads.empty else set(reads["reader"].cat.categories.str.casefold())
    names = [_is_a_name(each, readers) for each in column.cat.categories if each != MISSING_LEVEL]
    if 2 * sum(names) >= len(names) or _follows_clients(episodes, level, named):
        return True
    if cohort.double_read and _follows_arbiters(episodes, level):
        return True
    said = bool(_READER_WORDS.search(header))
    if not reads.empty:
        return _follows_readers(reads, level, named, not str(column.name).startswith(GROUP) and not said)
    return said or (cohort.double_read and _moves_one_seat(episodes, level))


def personal_groupings(cohort: Cohort, headers: Mapping[str, Any]) -> tuple[str, ...]:
    """`headers` is the config's `columns`, which has the file's own headers for the groupings among them."""
    return tuple(
        group
        for group, column in cohort.groupings.items()
        if _is_personal(cohort, cohort.episodes[column], headers.get(column) or group)
    )
