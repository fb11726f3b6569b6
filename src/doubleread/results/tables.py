"""Result tables: their shared shape, and their form on disk."""

import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from doubleread.facts import Fact, from_json, to_json
from doubleread.results.catalogue import TABLES
from doubleread.results.files import atomic
from doubleread.results.specs import Meaning, Use

Tables = dict[str, pd.DataFrame]
Row = dict[str, Any]

METRIC_COLUMNS = ("name", "metric", "value", "low", "high", "difference", "difference_low", "difference_high")
# Columns that can hold users' text. They are read back as text, so that `007` and `NA` stay names.
TEXT_COLUMNS = (
    "name reader partner score group level device score_version cohort note choice runner_up leader rival band "
    "old_band new_band"
)
SYNTHETIC_COLUMN = "data"
# A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "'")


def table_of(name: str, rows: Iterable[Row] | Iterable[tuple]) -> pd.DataFrame:
    """The declared table of this `name`, from rows that are dictionaries, or tuples in the order of its columns."""
    return pd.DataFrame(list(rows), columns=TABLES[name].columns)


def metric_table(rows: Iterable[Row]) -> pd.DataFrame:
    """A table in the shared shape. A row whose value is undefined is left out, never shown as zero."""
    table = pd.DataFrame(list(rows), columns=list(METRIC_COLUMNS))
    table = table.astype(dict.fromkeys(METRIC_COLUMNS[2:], float))
    return table[table["value"].notna()].reset_index(drop=True)


def notes_table(notes: Iterable[tuple[str, Fact]]) -> pd.DataFrame:
    """What a reader of the results must know, as (name that it concerns, fact)."""
    return pd.DataFrame(list(dict.fromkeys(notes)), columns=["name", "note"])


def joined(pieces: list[Tables]) -> Tables:
    """The tables of each name, one below the other."""
    by_name = {name: [piece[name] for piece in pieces if name in piece] for piece in pieces for name in piece}
    filled = {name: [table for table in tables if len(table)] or tables[:1] for name, tables in by_name.items()}
    return {name: pd.concat(tables, ignore_index=True) for name, tables in filled.items()}


def fact_columns(name: str) -> list[str]:
    """The columns of a table that hold facts, until `doubleread.words` puts those into sentences."""
    return TABLES[name].meaning(Meaning.FACTS) if name in TABLES else []


def wide(table: pd.DataFrame, column: str = "value") -> pd.DataFrame:
    """One column of a table in the shared shape as names by metrics, in the table's own order."""
    pivot = table.pivot(index="name", columns="metric", values=column)
    return pivot.reindex(index=table["name"].unique(), columns=table["metric"].unique())


def _as_text(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell


def write_table(table: pd.DataFrame, path: str | Path, synthetic: bool = False) -> None:
    """Write a CSV file. A table made from synthetic data says so in a last column."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].astype(object).map(_as_text)
    if synthetic:
        table[SYNTHETIC_COLUMN] = "synthetic"
    with atomic(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.12g", lineterminator="\n")


def write_tables(tables: Tables, paths: Mapping[str, str], synthetic: bool) -> None:
    """Write each table to the path of its name, and of `copy_<name>`, if it has those. Facts are written as JSON."""
    for name, table in tables.items():
        as_json = {column: table[column].map(to_json) for column in fact_columns(name)}
        for path in filter(None, (paths.get(name), paths.get(f"copy_{name}"))):
            write_table(table.assign(**as_json), path, synthetic)


def papers_wanted(paths: Mapping[str, str]) -> bool:
    """Whether a job with these outputs has to compute the tables that only the papers use."""
    return any(paths.get(name) for name, table in TABLES.items() if table.use is Use.PAPERS)


def read_table(path: str | Path) -> pd.DataFrame:
    """The table that `write_table` was given."""
    data = Path(path).read_bytes()
    table = pd.read_csv(
        io.BytesIO(data),
        usecols=lambda column: column != SYNTHETIC_COLUMN,
        dtype=dict.fromkeys(TEXT_COLUMNS.split(), str),
        keep_default_na=False,
        na_values=[""],
    )
    for column in table if b"'" in data else ():
        if pd.api.types.is_string_dtype(table[column]) and table[column].notna().any():
            table[column] = table[column].str.removeprefix("'")
    return table


class TableFolder(Mapping[str, pd.DataFrame]):
    """The given CSV files of `write_tables` by table name, each read when it is first asked for."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self._paths = {Path(path).stem: path for path in paths}
        self._read: Tables = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._read:
            table = read_table(self._paths[name])
            self._read[name] = table.assign(**{column: table[column].map(from_json) for column in fact_columns(name)})
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
