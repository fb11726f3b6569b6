"""The rows of an extract's files, with each column turned into numbers by its role.

A missing value is NaN in a column of floats and `BLANK` in one of integers.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import GROUP, SCORE
from doubleread.config.source import Columns, Source
from doubleread.errors import InputError
from doubleread.ingest.hashing import hash_text
from doubleread.ingest.parse import cells
from doubleread.ingest.parse.codebook import BLANK, codebook, kind_of
from doubleread.ingest.parse.dates import dates
from doubleread.ingest.parse.numbers import numbers, report_stand_ins
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet, problem
from doubleread.ingest.roles import PER_READ
from doubleread.ingest.spelling import MISSING_MARKS, code_key, header_key, in_quotes

WHERE = "where:"
DEVELOPMENT = "development:"
# The roles that say what a row is about. Without one of them, rows cannot be gathered into episodes.
_KEYS = ("episode", "side", "attempt")
_SCALE_RATIO = 5
_MOST_SIDES = 3  # left, right and both

# An array for each role.
Values = dict[str, np.ndarray]


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.isnan(values) if values.dtype.kind == "f" else values == BLANK


def blanks(size: int, like: np.ndarray) -> np.ndarray:
    return np.full(size, np.nan if like.dtype.kind == "f" else BLANK, like.dtype)


@dataclass(frozen=True)
class Rows:
    """`values` by role; `file` (a place in `files`) and `line` say where each row came from."""

    values: dict[str, np.ndarray]
    files: tuple[str, ...]
    file: np.ndarray
    line: np.ndarray

    def __len__(self) -> int:
        return len(self.line)

    def __getitem__(self, role: str) -> np.ndarray:
        return self.values[role]

    def __contains__(self, role: str) -> bool:
        return role in self.values

    def keep(self, rows: np.ndarray, *roles: str) -> "Rows":
        """The `rows` (a mask), with the given roles or with all."""
        values = {role: column for role, column in self.values.items() if not roles or role in roles}
        if rows.all():
            return replace(self, values=values)
        return Rows(
            {role: column[rows] for role, column in values.items()}, self.files, self.file[rows], self.line[rows]
        )

    def problems(self, header: str | None, rows: np.ndarray, text: str) -> list[str]:
        """One message for each file that has some of the `rows` (a mask)."""
        files, lines = self.file[rows], self.line[rows]
        return [problem(self.files[file], header, lines[files == file], text) for file in np.unique(files)]


def stack(parts: Sequence[Rows]) -> Rows:
    """The rows of single files, one after another."""
    if len(parts) == 1:
        return parts[0]
    return Rows(
        {role: np.concatenate([part[role] for part in parts]) for role in parts[0].values},
        tuple(part.files[0] for part in parts),
        np.repeat(np.arange(len(parts), dtype=np.int16), [len(part) for part in parts]),
        np.concatenate([part.line for part in parts]),
    )


def headers_by_role(source: Source, columns: Columns) -> dict[str, str]:
    return (
        {role: header for role, header in columns if header and role != "score"}
        | {SCORE + name: header for name, header in columns.score.items()}
        | {GROUP + header: header for header in source.subgroups}
        | {WHERE + header: header for header in source.where}
        | {DEVELOPMENT + header: header for header in source.development.where or {}}
    )


def _setting(role: str, section: str = "columns") -> str:
    """Where in the config a role's header is named."""
    settings = {SCORE: f"{section}.score", GROUP: "subgroups", WHERE: "where", DEVELOPMENT: "development.where"}
    return next((setting for prefix, setting in settings.items() if role.startswith(prefix)), f"{section}.{role}")


class RowReader:
    """Reads the files of one cohort, and collects their problems and the names that they share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems: list[str] = []
        self.levels: dict[str, cells.Levels] = defaultdict(cells.Levels)
        self.levels.update(reader=cells.Levels(exact=True), side=cells.Levels(sides=True))
        self.levels["score_version"] = cells.Levels(versions=True)
        self._missing = {header_key(header): marks for header, marks in source.missing.items()}
        # The header of an outcome column whose `NA` could be a code.
        self.doubtful_na: str | None = None
        self._values_seen: dict[str, set[str]] = {}
        self._largest_scores: dict[str, list[float]] = defaultdict(list)

    def open(self, path: str, headers: Mapping[str, str], sheet: str | None = None) -> Sheet | None:
        listed: dict[str, set[str]] = {header: set() for header in headers.values()}
        try:
            for role, header in headers.items():
                listed[header] |= self._listed(role)
            found = read_sheet(path, list(listed), self.source.encoding, sheet, listed=listed)
        except InputError as error:
            self.problems += error.problems
            return None
        if found.columns and not len(found.lines):
            self.problems += found.problems or [f"{found.name}: there are no rows under the header. Export it again."]
            return None
        return found

    def _chosen(self, role: str) -> list[str]:
        prefix, header = role.split(":", 1)
        return (self.source.where if prefix + ":" == WHERE else self.source.development.where or {})[header]

    def _listed(self, role: str) -> set[str]:
        """The keys of the values to which the config gives a meaning in this role."""
        if kind := kind_of(role):
            return set(codebook(kind, self.source.codes).listed)
        return set(map(code_key, self._chosen(role))) if role.startswith((WHERE, DEVELOPMENT)) else set()

    def _marks(self, sheet: Sheet, role: str, header: str) -> list[str]:
        """The column's own marks for a missing value, once its cells are known to hold what was typed."""
        missing = self._missing.get(header_key(header), [])
        cells.report_formula_errors(sheet, header, {*map(code_key, missing), *self._listed(role)})
        if role in ("episode", "client") or role.startswith("reader"):
            cells.report_rounded_ids(sheet, header)
        return missing

    def _column(self, sheet: Sheet, role: str, header: str) -> np.ndarray:
        source, missing = self.source, self._marks(sheet, role, header)
        if kind := kind_of(role):
            values, doubtful = cells.coded(sheet, header, codebook(kind, source.codes), missing)
            if doubtful and role == "outcome":
                self.doubtful_na = header
            return values
        if role.startswith((WHERE, DEVELOPMENT)):
            rows, seen = cells.among(sheet, header, self._chosen(role))
            self._values_seen.setdefault(role, set()).update(seen)
            return rows.astype(np.int8)
        if role == "client":
            ids = cells.identifiers(sheet, header, [*missing, *MISSING_MARKS])
            return np.where(pc.equal(ids, "").to_numpy(), BLANK, (hash_text(ids) >> np.uint64(1)).view(np.int64))
        if role == "date":
            return dates(sheet, header, source.date_order, missing)
        if role in ("age", "weight", "attempt") or role.startswith(SCORE):
            return self._numbers(sheet, role, header, missing)
        levels = self.levels["reader" if role.startswith("reader") else role]
        values = levels.read(sheet, header, missing)
        if role == "side" and len(levels.names) > _MOST_SIDES:
            sheet.report(header, values != BLANK, "too many different values for a side. Map another column.")
            return np.minimum(values, _MOST_SIDES)
        return values

    def _numbers(self, sheet: Sheet, role: str, header: str, missing: list[str]) -> np.ndarray:
        values = numbers(sheet, header, self.source.decimal, missing)
        if role == "weight":
            sheet.report(header, values <= 0, "a sampling weight must be above 0. Correct it.")
        elif role == "age":
            sheet.report(header, (values < 0) | (values > 120), f"not an age in years. {cells.or_missing(header)}")
        elif role.startswith(SCORE):
            if header_key(header) not in self._missing:
                report_stand_ins(sheet, header, values)
            if largest := np.fmax.reduce(np.abs(values), initial=0):
                self._largest_scores[header].append(largest)
        return values

    def interpret(self, sheet: Sheet, headers: Mapping[str, str]) -> tuple[Rows, pa.ChunkedArray | None]:
        """The roles that the sheet has, and its episode ids. Rows that `where` leaves out raise no problem."""
        headers = {role: header for role, header in headers.items() if header in sheet.columns}
        values = {role: self._column(sheet, role, h) for role, h in headers.items() if role.startswith(WHERE)}
        if values:
            sheet.selected = np.logical_and.reduce(list(values.values()))
        ids = None
        pending = [role for role in headers if role not in values]
        while pending:
            header = headers[role := pending.pop(0)]
            if role == "episode":
                ids = cells.identifiers(sheet, header, self._marks(sheet, role, header))
                text = "no episode id. Fill it in, or delete the row if it is a total or a remark."
                sheet.report(header, pc.equal(ids, "").to_numpy(), text)
            else:
                values[role] = self._column(sheet, role, header)
            if role in ("side", "position", "view", "model"):
                blank = pc.is_in(pc.ascii_lower(cells.trimmed(sheet.columns[header])), pa.array(MISSING_MARKS))
                blank = blank.to_numpy() if role == "position" else True
                sheet.report(header, is_missing(values[role]) & blank, f"no {role}. Fill it in.")
            if header not in (headers[later] for later in pending):
                sheet.columns[header] = pa.chunked_array([], pa.string())
                pa.default_memory_pool().release_unused()
        self.problems += sheet.problems
        return Rows(values, (sheet.name,), np.zeros(len(sheet.lines), np.int16), sheet.lines), ids

    def read(
        self, files: Sequence[str], joins: Sequence[str], headers: Mapping[str, str], section: str = "columns"
    ) -> tuple[Rows, list[Rows], list[pa.ChunkedArray]] | None:
        """The stacked `files`, each of the `joins`, and the episode ids of them all in that order.

        A column comes from `files` if they have it; a score also from any join, so that two of one name are
        compared, and `where` holds for every file with its column. The config names the `headers` under `section`.
        The result is None if the rows cannot be gathered into episodes.
        """
        opened = [self.open(path, headers, self.source.sheet if section == "columns" else None) for path in files]
        main = [sheet for sheet in opened if sheet]
        here = {role for role, header in headers.items() if any(header in sheet.columns for sheet in main)}
        here |= set(headers) & {*_KEYS, *PER_READ} if section == "columns" else set(headers)
        sought = {r: h for r, h in headers.items() if r not in here or r in _KEYS or r.startswith((SCORE, WHERE))}
        opened += [self.open(path, sought) for path in joins]
        joined = [sheet for sheet in opened[len(files) :] if sheet]

        whole = all(opened)
        lacking = []
        for role, header in headers.items():
            setting = _setting(role, section)
            if role in here:
                holders = main + joined if role == "episode" else main
                lacking += [sheet.lacks(header, setting) for sheet in holders if header not in sheet.columns]
            elif whole and not any(header in sheet.columns for sheet in joined):
                self.problems.append(main[0].lacks(header, setting, joined))
                whole = not role.startswith(WHERE)
        self.problems += lacking
        read = [self.interpret(sheet, headers) for sheet in main] + [self.interpret(sheet, sought) for sheet in joined]
        if lacking or not whole:
            return None
        rows = [found for found, _ in read]
        return stack(rows[: len(main)]), rows[len(main) :], [ids for _, ids in read if ids is not None]

    def scale_notes(self) -> list[str]:
        """A warning for each score that seems to be a fraction in one file and a percentage, say, in another."""
        return [
            f'{in_quotes(header)} reaches "{max(largest):g}" in one file and only "{min(largest):g}" in another. '
            "Check that the files use one scale."
            for header, largest in self._largest_scores.items()
            if max(largest) > _SCALE_RATIO * min(largest)
        ]

    def unmatched_settings(self, headers: Sequence[str]) -> list[str]:
        """Values of `where` that no row holds, and headers under `missing` that are not read: both are slips."""
        known = set(map(header_key, headers))
        return [
            f'config, {_setting(role)}: no row has "{value}" in column "{role.split(":", 1)[1]}". Correct the value.'
            for role, seen in self._values_seen.items()
            for value in self._chosen(role)
            if value not in seen
        ] + [
            f'config, missing: "{header}" is not a column in use. Name a header of the file, as `columns` does.'
            for header in self.source.missing
            if header_key(header) not in known
        ]
