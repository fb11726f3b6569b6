"""How rows and files belong together: by which key, and whether stacked, joined, scores per image or a registry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.errors import InputError
from doubleread.ingest.parse.cells import one_key
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.dates import days_as_text
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import header_key
from doubleread.ingest.starter.columns import Column, profile, share_repeated
from doubleread.ingest.starter.names import Roles, likeliest, roles_by_name

MOST_ROWS = 3_000_000
# A few slips do not change what a column is.
FEW, VERY_FEW = 0.05, 0.005
# What tells the rows of one episode apart.
_OF_ROWS = ("side", "view", "finding", "model", "attempt", "position", "reader")
_ROUND_DAYS = 730
_OF_TUMOURS = re.compile(r"\b(grade|size|nodes?|nodal|invasive|situ|behaviou?r|stage|subtype)\b")


@dataclass
class Table:
    """Files with the same headers. Its `key` holds the ids of the episodes or, in a registry, of the women."""

    paths: list[Path]
    columns: list[Column]
    roles: Roles
    key: list[Column] = field(default_factory=list)

    def unused(self) -> list[Column]:
        taken = [*self.key, *(column for found in self.roles.values() for column in found)]
        return [column for column in self.columns if column not in taken and len(column)]

    def unnamed_ids(self) -> list[Column]:
        """Columns without a role that could hold ids, the finest first."""
        full = [column for column in self.unused() if column.filled.mean() > 1 - FEW and not column.continuous]
        return sorted((column for column in full if len(column) > len(column.places) / 10), key=len, reverse=True)

    def date_of_diagnosis(self) -> Column | None:
        found = [*self.roles.get("other_date", []), *self.roles.get("date", [])]
        found = [column for column in found if not re.search(r"birth|born|dob|death", column.words)]
        return min(found, key=lambda column: not re.search(r"diagnos|\bdx\b|incidence", column.words), default=None)

    def tumour_columns(self) -> list[Column]:
        """Those of a registry whose headers speak of a tumour, but for dates."""
        found = [column for column in self.columns if _OF_TUMOURS.search(column.words) and column.days is None]
        return [column for column in found if column not in self.key and len(column) > 1]

    @cached_property
    def image_scores(self) -> list[Column]:
        """The scores that differ between the views of a breast. They are found once, when the `key` is known."""
        if not self.key or not {"side", "view"} <= self.roles.keys():
            return []
        scores = self.roles.get("score") or [column for column in self.columns if column.continuous][:1]
        return [score for score in scores if score.share_varying([*self.key, self.roles["side"][0]]) > FEW]


@dataclass
class Files:
    """The `main` table has the columns of the `joins` too, laid beside its rows."""

    main: Table
    joins: list[Table] = field(default_factory=list)
    images: Table | None = None
    registry: Table | None = None
    unrelated: list[Path] = field(default_factory=list)
    # For each row, whether the registry has a diagnosis in the two years after it.
    diagnosed: np.ndarray | None = None


def _tables(paths: Sequence[Path], sheet_name: str | None, encoding: str | None) -> list[Table]:
    stacks: dict[frozenset[str], dict[Path, Sheet]] = {}
    for path in dict.fromkeys(paths):
        sheet = read_sheet(str(path), None, encoding, sheet_name if path == paths[0] else None, MOST_ROWS)
        if not len(sheet.lines) or not sheet.columns:
            raise InputError(*sheet.problems or [f"{path.name}: there are no rows under the header. Export it again."])
        if sum(header.strip("0123456789.,/-") == "" for header in sheet.columns) > len(sheet.columns) / 3:
            raise InputError(f"{path.name}: the first row holds values, not headers. Add a header row.")
        stack = stacks.setdefault(frozenset(map(header_key, sheet.columns)), {})
        if first := next(iter(stack.values()), None):
            spelled = {header_key(header): header for header in first.columns}
            sheet.columns = {spelled[header_key(header)]: cells for header, cells in sheet.columns.items()}
        stack[path] = sheet
    profiles = [(list(stack), profile(list(stack.values()))) for stack in stacks.values()]
    return [Table(stacked, columns, roles_by_name(columns)) for stacked, columns in profiles]


def _claim_to_be_main(table: Table) -> tuple[bool, bool, int]:
    """Reads count most, then an outcome that is not a registry's diagnosis, and then the number of rows."""
    has_reads = bool(likeliest(table.roles, "recall_1", "recall_2", "recall", "reads", "final_recall"))
    of_diagnoses = "other_date" in table.roles and "date" not in table.roles
    return has_reads, "outcome" in table.roles and not of_diagnoses, len(table.columns[0].places)


def _episode_key(table: Table) -> list[Column]:
    """An id, with whatever else differs between the rows that share it; nothing, if no id is found."""
    of_rows, client = likeliest(table.roles, *_OF_ROWS), likeliest(table.roles, "client")
    several_rows = bool(of_rows) or "image" in table.roles
    ids = [column for column in table.unnamed_ids() if not client or client[0].share_varying([column]) < FEW]
    if several_rows:
        # An id of each image or read is no episode's, unless that is all there is.
        ids = [column for column in ids if share_repeated([column]) > 0] or ([] if client else ids)
    else:
        ids = [column for column in ids if share_repeated([column]) < FEW]
    if not (key := (table.roles.get("episode") or ids or client)[:1]):
        return []
    if client and client[0].share_varying(key) > VERY_FEW:
        key = client + key
    # A woman can change sites, and the reads of one episode can have different dates.
    for column in likeliest(table.roles, *([] if key == client else ["site"]), "date", "round"):
        if share_repeated([*key, *of_rows]) >= VERY_FEW and column.share_varying(key) > VERY_FEW:
            key = [*key, column]
    return [] if key == client and not several_rows and share_repeated(key) > 0 else key


def _as_ids(column: Column) -> pa.ChunkedArray:
    """The column's values, with dates written alike in every file."""
    return pa.chunked_array([column.values]) if column.days is None else days_as_text(column.days)


def _counterpart(ours: Column, columns: Sequence[Column], least_share: float) -> Column | None:
    """The column whose values are most nearly `ours`. One of the same header needs only to share some."""
    our_ids, fits = _as_ids(ours).unique(), {}
    for column in columns:
        if column.continuous or not (their_ids := _as_ids(column).unique()):
            continue
        shared = pc.sum(pc.is_in(their_ids, our_ids)).as_py()
        if shared and column.words == ours.words:
            return column
        if len(column) >= min(len(ours) / 10, 20) and shared > least_share * min(len(our_ids), len(their_ids)):
            fits[column] = shared**2 / len(their_ids)
    return max(fits, key=lambda column: fits[column], default=None)


def _matching_rows(ours: Sequence[Column], theirs: Sequence[Column]) -> np.ndarray:
    """For each of our rows, the first of theirs with the same key, or `BLANK`."""
    our_ids, their_ids = (
        one_key([_as_ids(column).take(pa.array(column.places, mask=~column.filled)) for column in key])
        for key in (ours, theirs)
    )
    return pc.index_in(our_ids, their_ids, skip_nulls=True).fill_null(BLANK).to_numpy()


def _link_as_registry(files: Files, table: Table) -> bool:
    """A registry has a woman and a date in each row, no score, and few of the screened women."""
    main, diagnosis = files.main, table.date_of_diagnosis()
    if files.registry or "date" not in main.roles or not diagnosis or "score" in table.roles:
        return False
    their_ids = [*table.roles.get("episode", []), *table.roles.get("client", []), *table.unnamed_ids()]
    for client in main.roles.get("client") or main.unnamed_ids():
        theirs = _counterpart(client, their_ids, least_share=0.02)
        if theirs and ((rows := _matching_rows([client], [theirs])) != BLANK).mean() <= 0.5:
            screened = main.roles["date"][0]
            assert screened.days is not None and diagnosis.days is not None
            wait = diagnosis.at(rows).per_row(diagnosis.days) - screened.per_row(screened.days)
            files.registry, files.diagnosed = table, (wait >= 0) & (wait <= _ROUND_DAYS)
            table.key, main.roles["client"] = [theirs], [client]
            return True
    return False


def _key_in(table: Table, key: Sequence[Column]) -> list[Column]:
    """The columns of `table` that hold this `key`, if it has them all."""
    found: list[Column] = []
    for part in key:
        free = [column for column in table.columns if column not in (*found, *table.roles.get("score", []))]
        if not (match := _counterpart(part, free, least_share=0.3)):
            return []
        found.append(match)
    return found


def _join(main: Table, table: Table) -> None:
    """Give the `main` table the further columns of another, with their roles."""
    rows, known = _matching_rows(main.key, table.key), [header_key(column.headers[0]) for column in main.columns]
    further = [c for c in table.columns if c not in table.key and header_key(c.headers[0]) not in known]
    beside = {column: column.at(rows) for column in further}
    main.columns += beside.values()
    for role, found in table.roles.items():
        wanted = role == "score" or role not in (*main.roles, "episode", "side", "view")
        if wanted and (added := [beside[column] for column in found if column in beside]):
            main.roles.setdefault(role, []).extend(added)


def relate(paths: Sequence[Path], sheet_name: str | None, encoding: str | None) -> Files:
    tables = _tables(paths, sheet_name, encoding)
    files = Files(main := max(tables, key=_claim_to_be_main))
    main.key = _episode_key(main)
    others = [table for table in tables if table is not main and not _link_as_registry(files, table)]
    main.key = main.key or _episode_key(main)  # a registry may have shown which column has the women
    files.images = main if main.image_scores else None
    for table in others:
        table.key = _key_in(table, main.key)
        if not table.key:
            files.unrelated += table.paths
        elif table.image_scores and not files.images:
            files.images = table
        else:
            files.joins.append(table)
            _join(main, table)
    return files
