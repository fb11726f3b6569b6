"""One file's table as columns of text, and the form of a message about some of its rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.config import limits
from doubleread.errors import InputError
from doubleread.ingest.spelling import header_key, matches

HEADER_SEARCH_ROWS = 100


def problem(file: str, header: str | None, lines: np.ndarray, text: str) -> str:
    """Where, what and what to do, for the rows at `lines`."""
    column = f', column "{header}"' if header else ""
    count = f"1 row (line {lines[0]})" if len(lines) == 1 else f"{len(lines):,} rows (first: line {lines.min()})"
    return f"{file}{column}, {count}: {text}"


@dataclass
class Sheet:
    """`columns` holds the wanted headers that the file has, by the config's spelling; a blank cell is "".

    `lines` is each row's line in the file. `labels` has a statistics package's value labels. `decimal_point` says
    that a point in a number is certainly its decimal mark.
    """

    name: str
    headers: list[str]
    columns: dict[str, pa.ChunkedArray]
    lines: np.ndarray
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    decimal_point: bool = True
    problems: list[str] = field(default_factory=list)
    selected: np.ndarray | None = None

    def report(self, header: str, rows: np.ndarray, text: str) -> None:
        """Record a problem with `rows` (a mask), unless `where` leaves them all out."""
        rows = rows if self.selected is None else rows & self.selected
        if rows.any():
            self.problems.append(problem(self.name, header, self.lines[rows], text))

    def lacks(self, header: str, role: str, others: Sequence["Sheet"] = ()) -> str:
        """The message for a column that neither this sheet nor the `others` have."""
        known = {header_key(found): found.strip() for sheet in (self, *others) for found in sheet.headers if found}
        if nearest := get_close_matches(header_key(header), known, n=1, cutoff=0.7):
            advice = f'Did you mean "{known[nearest[0]]}"?'
        elif self.columns:
            advice = f"Name one of the headers: {', '.join(list(known.values())[:60])}."
        else:  # What stands in place of a header may be a client's record, so it is not shown.
            advice = "Check that the file has a header row; `doubleread init` lists the headers."
        return f'{" and ".join(sheet.name for sheet in (self, *others))}: no column "{header}" ({role}). {advice}'


def header_row(rows: Sequence[Sequence[str]], wanted: Collection[str] | None) -> tuple[tuple[int, int], int]:
    """How well the likeliest header among a file's first `rows` fits, and which row it is.

    It is the first row with the most wanted headers or, if no row has any, the first that is nearly as full as any.
    """
    keys = {header_key(header) for header in wanted or ()}
    found = [len(keys & {header_key(cell) for cell in row}) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return (0, 0), 0
    if any(found):
        row = max(range(len(rows)), key=lambda index: (found[index], filled[index] > 2, -index))
    else:
        row = next(index for index, count in enumerate(filled) if count > 0.7 * max(filled))
    return (found[row], filled[row]), row


def locate(path: str, headers: Sequence[str], wanted: Collection[str] | None) -> dict[str, int]:
    """The place of each wanted header that the file has. With no `wanted`, of each header that is there once."""
    if wanted is None:
        return {h.strip(): i for i, h in enumerate(headers) if h.strip() and matches(h.strip(), headers) == [i]}
    places = {header: matches(header, headers) for header in wanted}
    if doubled := [header for header, found in places.items() if len(found) > 1]:
        raise InputError(
            *(f'{Path(path).name}: several columns are called "{h}". Rename all but one.' for h in doubled)
        )
    return {header: found[0] for header, found in places.items() if found}


def refuse_beyond_limit(path: str, rows: float) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{Path(path).name}: over the limit of {limits.ROWS:,} rows. Export fewer years or regions.")


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """A typed column as the text that a CSV file would hold. Numbers keep every digit."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        text = pc.if_else(whole, pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string()), text)
        text = pc.if_else(pc.is_nan(column), "", text)
    text = text.fill_null("")
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
