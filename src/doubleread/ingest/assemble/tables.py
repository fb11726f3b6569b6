"""The cohort's tables. `order` lists the episodes of the files that they hold."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from doubleread.cohort import DECISIONS, NO_READ
from doubleread.config.vocabulary import OUTCOMES
from doubleread.ingest.parse.cells import Levels
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.values import READ, Rows, Values

MISSING_LEVEL = "missing"


def categorical(numbers: np.ndarray, levels: Levels) -> pd.Categorical:
    """The names that occur, in alphabetical order; a blank is a level of its own, which comes last."""
    names = [*levels.names, MISSING_LEVEL]
    occurs = np.zeros(len(names), bool)
    occurs[numbers] = True
    order = sorted(np.flatnonzero(occurs), key=lambda number: (number == len(levels.names), names[number]))
    renumbered = np.zeros(len(names), numbers.dtype)
    renumbered[order] = np.arange(len(order))
    return pd.Categorical.from_codes(renumbered[numbers], pd.Index([names[number] for number in order], dtype="str"))


def episode_table(
    values: Values, order: np.ndarray, ids: pa.Array | Rows, levels: Mapping[str, Levels], optional: Sequence[str]
) -> pd.DataFrame:
    """The episodes at `order`. Their columns are taken out of `values`, so that memory holds each only once."""
    table: dict[str, object] = {"outcome": pd.Categorical.from_codes(values.pop("outcome")[order], OUTCOMES)}
    table["cancer"] = values.pop("cancer")[order]
    table["weight"] = values.pop("weight")[order] if "weight" in values else np.ones(len(order))
    table |= {role: values.pop(role)[order] for role in ("development", "in_pathways")}
    if "recall_1" in values:
        for role in [role for role in DECISIONS if role in values]:
            decision = values.pop(role)[order]
            table[role] = np.where(decision == EXCLUDED, NO_READ, decision).astype(np.int8)
        table["arbitrated"] = values.pop("arbitrated")[order]
    if not isinstance(ids, Rows):
        table["episode"] = pd.array(ids.take(order), dtype="str")
    for role in [role for role in dict.fromkeys(optional) if role in values]:
        column = values.pop(role)[order]
        if role == "client":
            # Known clients have positive hashes, so each unknown one can take a negative number of its own.
            table[role] = pd.factorize(np.where(column == BLANK, -1 - np.arange(len(column)), column))[0]
        elif role == "date":
            days = np.nan_to_num(column).astype(np.int64).astype("datetime64[D]").astype("datetime64[ms]")
            days[np.isnan(column)] = np.datetime64("NaT", "ms")
            table[role] = days
        else:
            table[role] = categorical(column, levels[role]) if column.dtype.kind == "i" else column
    episodes = pd.DataFrame(table, copy=False)
    if isinstance(ids, Rows):  # With no id, a cancer can be found by its file and line.
        cancers = episodes.index[episodes["cancer"]]
        origins = [f"{ids.files[ids.file[row]]}, line {ids.line[row]}" for row in order[cancers]]
        episodes["origin"] = pd.Series(origins, cancers, dtype="category")
    return episodes


def _read_table(episode: np.ndarray, reader: pd.Categorical, recall: np.ndarray, position: np.ndarray) -> pd.DataFrame:
    columns = {"episode": episode.astype(np.int32), "reader": reader, "recall": recall == 1, "position": position}
    return pd.DataFrame(columns, copy=False)


def double_reads(values: Values, order: np.ndarray, usable: np.ndarray, readers: Levels) -> pd.DataFrame:
    """The two reads of each `usable` episode, or the one of a single-reading programme."""
    rows, seats = np.flatnonzero(usable[order]).astype(np.int32), (1, 2) if "reader_2" in values else (1,)
    taken = order[rows]
    reader, recall = (
        np.column_stack([values[f"{role}_{seat}"] for seat in seats]).take(taken, axis=0).ravel()
        for role in ("reader", "recall")
    )
    return _read_table(
        rows.repeat(len(seats)), categorical(reader, readers), recall, np.tile(np.array(seats, np.int8), len(rows))
    )


def row_numbers(order: np.ndarray, size: int) -> np.ndarray:
    """The row in the cohort of each episode in the files."""
    rows = np.full(size, BLANK, np.int32)
    rows[order] = np.arange(len(order))
    return rows


def reads_of_columns(values: Values, readers: Levels, counts: Counter[str]) -> Values:
    """A column per reader as a reader study's reads. A blank cell is a case that the reader was not given."""
    roles = [role for role in values if role.startswith(READ)]
    readers.names = [role.removeprefix(READ) for role in roles]
    cells = np.column_stack([values.pop(role) for role in roles])
    counts["blank_cells_under_readers"] += int((cells[values["selected"]] == BLANK).sum())
    episode, reader = np.nonzero(cells != BLANK)
    return {"episode": episode, "reader": reader, "recall": cells[episode, reader]}


def study_reads(reads: Values, rows: np.ndarray, readers: Levels) -> pd.DataFrame:
    """A reader study's reads, which have no position. `rows` are from `row_numbers`."""
    position = np.zeros(len(reads["episode"]), np.int8)
    table = _read_table(rows[reads["episode"]], categorical(reads["reader"], readers), reads["recall"], position)
    return table.sort_values(["episode", "reader"], ignore_index=True)
