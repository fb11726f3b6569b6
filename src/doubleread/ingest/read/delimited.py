"""CSV and TSV files, plain or gzipped. Text is UTF-8 unless a byte-order mark or `encoding` says otherwise."""

import csv
import io
import json
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from doubleread.config import limits
from doubleread.errors import InputError
from doubleread.ingest.read.headers import HEADER_SEARCH_ROWS, Wanted, header_row, locate
from doubleread.ingest.read.sheet import ENCODING_ADVICE, UNDECODED, Sheet, may_hold, problem, refuse_beyond_limits

_DELIMITERS = ",;\t|"
# A database's printout has lines drawn with these marks, and ends with its number of rows.
RULE_MARKS = "-=+:| "
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)|\d+ rows selected\.")


@dataclass(frozen=True)
class Layout:
    encoding: str
    delimiter: str
    headers: list[str]
    header_line: int


def _open(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None)


def find_layout(path: Path, wanted: Wanted, stated: str | None) -> Layout:
    """The delimiter and header row under which the file shows the most wanted headers."""
    with _open(path) as file:
        start = file.read(csv.field_size_limit())
    marked = json.detect_encoding(start)
    encoding = stated if stated and marked == "utf-8" else marked
    text, as_utf8 = start.decode(encoding, "replace"), start.decode("utf-8", "replace")
    if text != as_utf8 and UNDECODED not in as_utf8[:-1] and marked == "utf-8" and not as_utf8[:-1].isascii():
        raise InputError(f"{path.name} is UTF-8, but `encoding` is {stated}. Save all files as UTF-8, and unset it.")

    tables = {}
    for delimiter in _DELIMITERS + " ":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        tables[delimiter] = [(reader.line_num, row) for row in islice(reader, HEADER_SEARCH_ROWS)]
    fits = {delimiter: header_row([row for _, row in rows], wanted) for delimiter, rows in tables.items()}
    # R separates by spaces. They also stand inside headers, so they count only where nothing else parts the cells.
    if max(fits[mark][0][1] for mark in _DELIMITERS) > 1:
        del fits[" "]
    delimiter = max(fits, key=lambda mark: (fits[mark][0], -fits[mark][1]))
    (matched, filled), place = fits[delimiter]
    if not filled:
        raise InputError(f"{path.name}: the file is empty, or its first {HEADER_SEARCH_ROWS} lines. Export it again.")
    headers, *body = (row for _, row in tables[delimiter][place:])
    if not matched and UNDECODED in "".join(headers):
        raise UnicodeError
    # The header or the rows may end in a delimiter that the other lacks.
    widths = {len(row) for row in body if "".join(row).strip()}
    if len(widths) == 1 and not any("".join(row[len(headers) :]).strip() for row in body):
        width = widths.pop()
        headers = headers if any(headers[width:]) else (headers + [""] * width)[:width]
    # R writes each row's name first, with no header above it.
    elif widths == {len(headers) + 1} and len(names := [row[0] for row in body if row]) == len(set(names)):
        headers = ["", *headers]
    return Layout(encoding, delimiter, headers, tables[delimiter][place][0])


def _refuse_oversize(path: Path, columns: int) -> None:
    """Go through the bytes once, so that a file beyond a limit is refused before any of it is held in memory."""
    size = lines = 0
    with _open(path) as file:
        while block := file.read(limits.LINE_BYTES):
            ends = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n" if b"\n" in block else "\r"))
            size, lines = size + len(block), lines + int(ends)
            refuse_beyond_limits(path, lines - 1, size)
            if not ends and len(block) == limits.LINE_BYTES:
                raise InputError(f"{path.name}: a line is over the limit of {len(block):,} bytes. Export it again.")
            # A row takes at least a byte for each cell, and an empty line as much memory as a row.
            if lines * columns - size > limits.EMPTY_CELLS:
                raise InputError(f"{path.name}: over the limit of empty lines. Delete them, or export it again.")


def _filled(batch: pa.RecordBatch) -> np.ndarray:
    """Which rows hold anything but spaces. Unused columns count: they tell an empty row from one with blank reads."""
    filled = np.zeros(len(batch), bool)
    for column in batch.columns:
        filled |= pc.binary_length(pc.ascii_trim_whitespace(column.view(pa.string()))).to_numpy() > 0
        if filled.all():
            break
    return filled


def _line_breaks(batch: pa.RecordBatch, delimiter: str) -> tuple[np.ndarray, np.ndarray]:
    """Per row, the line breaks inside its cells, and whether a cell holds what looks like further rows."""
    breaks, swallowed = np.zeros(len(batch), np.int32), np.zeros(len(batch), bool)
    for column in batch.columns:
        if may_hold(column, b"\n\r"):
            inside = pc.count_substring_regex(column, r"\r\n|\n|\r").to_numpy()
            breaks += inside
            swallowed |= (inside > 0) & (pc.count_substring(column, delimiter).to_numpy() >= batch.num_columns - 1)
    return breaks, swallowed


def _lines(first: int, breaks: np.ndarray, skipped: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lines of the rows that were read, with `breaks` inside them, and of those at the places `skipped`."""
    before = np.minimum(skipped - np.arange(len(skipped)), len(breaks))
    lengths, skipped = np.insert(breaks + 1, before, 1), before + np.arange(len(skipped))
    starts = first + np.cumsum(lengths, dtype=np.int32) - lengths
    return np.delete(starts, skipped), starts[skipped]


def _text(file: str, header: str, chunks: list[pa.Array]) -> pa.ChunkedArray:
    """Only the columns in use are decoded, so the encoding matters only where it could change a result or a name."""
    try:
        text = pa.chunked_array(chunks, pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        raise InputError(f'{file}, column "{header}": some text is not UTF-8. {ENCODING_ADVICE}') from None
    # Arrow leaves the quotation marks of a cell on if a space follows the delimiter.
    return pc.replace_substring_regex(text, r'^ +"([^"]*)" *$', r"\1") if may_hold(text, b'"') else text


def read_delimited(path: Path, wanted: Wanted, encoding: str | None, most_rows: int | None) -> Sheet:
    layout = find_layout(path, wanted, encoding)
    _refuse_oversize(path, len(layout.headers))
    places = locate(path.name, layout.headers, wanted)
    names = [str(place) for place in range(len(layout.headers))]
    skipped: dict[int, bool] = {}  # Each row of another length than the header, and whether it holds anything.

    def skip(row: arrow_csv.InvalidRow) -> str:
        content = row.text.strip("\t\x1a" + RULE_MARKS + layout.delimiter)
        skipped[row.number - layout.header_line - 1] = bool(content) and not _ROW_COUNT.fullmatch(content)
        return "skip" if len(skipped) < limits.UNEVEN_ROWS else "error"

    reading = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=limits.LINE_BYTES,
        skip_rows=layout.header_line,
        column_names=names,
        encoding="utf8" if layout.encoding.startswith("utf-8") else layout.encoding,
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=layout.delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=skip
    )
    as_bytes = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.binary()))
    chunks: dict[str, list[pa.Array]] = {header: [] for header in places}
    facts, count = [(np.zeros(0, bool), np.zeros(0, np.int32), np.zeros(0, bool))], 0
    try:
        with _open(path) as file:
            for batch in arrow_csv.open_csv(file, reading, parsing, as_bytes):
                filled = _filled(batch)
                facts.append((filled, *_line_breaks(batch, layout.delimiter)))
                for header, place in places.items():
                    chunks[header].append(batch[place] if filled.all() else batch[place].filter(filled))
                count += len(batch)
                if most_rows and count >= most_rows:
                    break
    except pa.ArrowInvalid as error:
        # Arrow's own message quotes the row, which may hold a client's id. A header alone is no error here.
        if count or skipped or "straddl" in str(error):
            raise InputError(
                f"{path.name}: the rows after line {layout.header_line + count} cannot be split into columns. Look "
                "for a quotation mark that is never closed, or for an overlong line, or export the file again."
            ) from None

    filled, breaks, swallowed = map(np.concatenate, zip(*facts, strict=True))
    facts.clear()
    lines, skipped_lines = _lines(layout.header_line + 1, breaks, np.fromiter(skipped, int))
    columns = {header: _text(path.name, header, found) for header, found in chunks.items()}
    sheet = Sheet(path.name, layout.headers, columns, lines[filled], decimal_point=layout.delimiter == ",")
    if any(skipped.values()):
        text = (
            f"not the header's {len(names)} cells. Delete a footer or comment, put quotation marks around a cell "
            "that holds the delimiter, or export the file again."
        )
        sheet.problems.append(problem(path.name, None, skipped_lines[list(skipped.values())], text))
    sheet.report(None, swallowed[filled], "a quotation mark opens a cell that runs on over the next rows. Close it.")
    return sheet
