"""The columns that make an episode's key, and those of another file that hold the same ids."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.starter.columns import Column, groups_of, share_repeated
from doubleread.ingest.starter.names import OF_ROWS, Roles

# A few slips do not change what a column is.
FEW = 0.05


def unnamed_ids(columns: Sequence[Column], roles: Roles) -> list[Column]:
    """Columns without a role that could hold ids, the finest first."""
    named = [column for found in roles.values() for column in found]
    ids = [each for each in columns if each not in named and each.filled.mean() > 1 - FEW and not each.continuous]
    return sorted((each for each in ids if len(each) > len(each.places) / 10), key=lambda each: -len(each))


def episode_key(columns: Sequence[Column], roles: Roles) -> list[Column]:
    """An id, with whatever else differs between the rows that share it; nothing, if each row is an episode."""
    of_rows = [roles[role][0] for role in OF_ROWS if role in roles and role != "image"]
    client = roles.get("client", [])[:1]
    ids = unnamed_ids(columns, roles)
    if of_rows or "image" in roles:
        # An id of each image or read is no episode's, unless that is all there is.
        ids = [each for each in ids if share_repeated([each]) > 0] or ([] if client else ids)
    elif "episode" not in roles:
        ids = [each for each in ids if share_repeated([each]) < FEW]
    if client:
        ids = [each for each in ids if client[0].share_varying(groups_of([each])) < FEW]
    key = (roles.get("episode") or ids or client)[:1]
    if not key:
        return []
    for role in ("client", "site", "date", "round"):
        column = roles.get(role, [key[0]])[0]
        # The reads of one episode can have different dates.
        settled = share_repeated([*key, *of_rows]) < FEW / 10
        if column not in key and (role == "client" or not settled) and column.share_varying(groups_of(key)) > FEW / 10:
            if role == "site" and key == client:
                continue
            key = [column, *key] if role in ("client", "site") else [*key, column]
    return key if of_rows or "image" in roles or key != client or share_repeated(key) == 0 else []


def _comparable(column: Column, as_dates: bool) -> pa.Array:
    return pa.array(column.days) if as_dates else column.values


def _as_dates(ours: Column, theirs: Column) -> bool:
    return ours.days is not None and theirs.days is not None


def overlap(ours: Column, theirs: Column) -> tuple[float, float]:
    """The share of our values that are theirs too, and of theirs that are ours."""
    if not len(ours) or not len(theirs) or theirs.continuous or theirs.parts:
        return 0, 0
    mine, others = (_comparable(each, _as_dates(ours, theirs)).unique() for each in (ours, theirs))
    shared = pc.sum(pc.is_in(*sorted((mine, others), key=len, reverse=True))).as_py()
    return shared / len(mine), shared / len(others)


def counterpart(ours: Column, columns: Sequence[Column], least: float = 0.3) -> Column | None:
    """The column whose values are most nearly `ours`. One of the same header needs only to share some."""
    same = [column for column in columns if column.words == ours.words and max(overlap(ours, column)) > 0]
    if same:
        return same[0]
    shares = {column: overlap(ours, column) for column in columns if len(column) >= min(len(ours) / 10, 20)}
    fitting = [column for column in shares if max(shares[column]) > least]
    return max(fitting, key=lambda column: np.prod(shares[column]), default=None)


def matching_rows(ours: Sequence[Column], theirs: Sequence[Column]) -> np.ndarray:
    """For each of our rows, the first of theirs with the same key, or `BLANK`."""
    size, stacked = len(ours[0].places), []
    for mine, other in zip(ours, theirs, strict=True):
        known, sought = (_comparable(each, _as_dates(mine, other)) for each in (mine, other))
        places = [pc.index_in(each, known).fill_null(BLANK).to_numpy() for each in (known, sought)]
        rows = np.concatenate([mine.per_row(places[0], BLANK), other.per_row(places[1], BLANK)])
        stacked.append(Column("", "", mine.values, rows))
    groups = groups_of(stacked)
    first = np.full(groups.max() + 1, BLANK)
    first[groups[size:][::-1]] = np.arange(len(groups) - size)[::-1]
    return np.where(ours[0].filled, first[groups[:size]], BLANK)
