"""CSV and TSV files, plain or gzipped."""

import codecs
import csv
import gzip
import io
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from doubleread.errors import InputError
from doubleread.ingest.read.sheet import HEADER_SEARCH_ROWS, Sheet, header_row, locate, problem, refuse_beyond_limit

_DELIMITERS = ",;\t|"
# In order of preference. A table is not prose, so how natural its text looks is no guide.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 22


@dataclass(frozen=True)
class Layout:
    encoding: str
    delimiter: str
    headers: list[str]
    header_line: int


def _gzipped(path: str) -> bool:
    return path.lower().endswith(".gz")


def _sample(path: str) -> bytes:
    """The file's start, ending between two characters in UTF-8 and UTF-16 alike."""
    with gzip.open(path) if _gzipped(path) else open(path, "rb") as file:
        start, rest_of_line = file.read(_SAMPLE_BYTES), file.readline(_SAMPLE_BYTES)
    return start + rest_of_line[: len(rest_of_line) // 2 * 2]


def _undecodable(path: str) -> InputError:
    return InputError(
        f"{Path(path).name}: some of it cannot be read as text. Set `encoding` to the file's own (such as utf-8, "
        "cp1250 or utf-16-le); if it is not a text file, give it the extension of its format."
    )


def find_layout(path: str, wanted: Collection[str] | None, encoding: str | None) -> Layout:
    """The delimiter and header row under which the file shows the most wanted headers."""
    sample = _sample(path)
    if encoding is None:
        fitting = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=np.inf)
        encoding = min((match.encoding for match in fitting), key=_ENCODINGS.index, default="utf_8")
    try:
        text = sample.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise _undecodable(path) from None
    if "\0" in text[:100]:
        raise _undecodable(path)
    # The estimate is halved, since later lines may be longer than these.
    refuse_beyond_limit(path, Path(path).stat().st_size * text.count("\n") / max(len(sample), 1) / 2)

    layouts = []
    for delimiter in _DELIMITERS:
        start = io.StringIO(text[: csv.field_size_limit()], newline="")
        reader = csv.reader(start, delimiter=delimiter, skipinitialspace=True)
        rows = [(row, reader.line_num) for row in islice(reader, HEADER_SEARCH_ROWS)]
        fit, index = header_row([row for row, _ in rows], wanted)
        if fit[1]:
            headers, line = rows[index]
            body = [row for row, _ in rows[index + 1 :] if "".join(row).strip()]
            widths = {len(row) for row in body}
            # The header or the rows may end in a delimiter that the other lacks.
            if len(widths) == 1 and not any("".join(row[len(headers) :]).strip() for row in body):
                width = widths.pop()
                headers = headers if any(headers[width:]) else (headers + [""] * width)[:width]
            layouts.append((fit, -line, Layout(codecs.lookup(encoding).name, delimiter, headers, line)))
    if not layouts:
        raise InputError(f"{Path(path).name}: the file is empty. Export it again.")
    return max(layouts, key=lambda found: found[:2])[2]


def _filled(batch: pa.RecordBatch) -> np.ndarray:
    """Which rows hold anything but spaces, in any column."""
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
        data = column.buffers()[2].to_pybytes()
        if end := next((end for end in ("\n", "\r") if end.encode() in data), None):
            inside = pc.count_substring(column, end).to_numpy()
            breaks += inside
            swallowed |= (inside > 0) & (pc.count_substring(column, delimiter).to_numpy() >= batch.num_columns - 1)
    return breaks, swallowed


def read_delimited(path: str, wanted: Collection[str] | None, encoding: str | None, most_rows: int | None) -> Sheet:
    layout = find_layout(path, wanted, encoding)
    places = locate(path, layout.headers, wanted)
    names = [str(index) for index in range(len(layout.headers))]
    skipped: list[int] = []
    ragged: list[bool] = []

    def skip(row: arrow_csv.InvalidRow) -> str:
        skipped.append(row.number - layout.header_line - 1)
        ragged.append(bool(row.text.strip(" \t\x1a" + layout.delimiter)))
        return "skip" if len(skipped) < 1_000_000 else "error"

    chunks: dict[int, list[pa.Array]] = {place: [] for place in places.values()}
    facts = [(np.zeros(0, bool), np.zeros(0, np.int32), np.zeros(0, bool))]
    count = 0
    try:
        with pa.input_stream(path, compression="gzip" if _gzipped(path) else None) as stream:
            # Unused columns stay undecoded, but are looked at: they tell an empty row from one with blank reads.
            for batch in arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=_BLOCK_BYTES,
                    skip_rows=layout.header_line,
                    column_names=names,
                    encoding="utf8" if layout.encoding in ("utf-8", "ascii") else layout.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=layout.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=skip,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.binary())),
            ):
                filled = _filled(batch)
                facts.append((filled, *_line_breaks(batch, layout.delimiter)))
                for place, kept in chunks.items():
                    kept.append((batch[place] if filled.all() else batch[place].filter(filled)).cast(pa.string()))
                count += len(batch)
                refuse_beyond_limit(path, count)
                if most_rows and count >= most_rows:
                    break
    except (pa.ArrowInvalid, UnicodeError) as error:
        # Arrow's own message quotes the row, which may hold a client's id.
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise _undecodable(path) from None
        if count or "straddl" in str(error):
            raise InputError(
                f"{Path(path).name}: the rows after line {layout.header_line + count} cannot be split into columns. "
                "Look for a quotation mark that is never closed, or export the file again."
            ) from None

    filled, breaks, swallowed = map(np.concatenate, zip(*facts, strict=True))
    # Records are the rows that were read and those that were skipped; a record can take several lines.
    read = np.ones(count + len(skipped), bool)
    read[[record for record in skipped if record < len(read)]] = False
    lengths = np.ones(len(read), np.int32)
    lengths[np.flatnonzero(read)[:count]] += breaks
    starts = layout.header_line + 1 + np.cumsum(lengths, dtype=np.int32) - lengths
    lines = starts[read][:count]

    columns = {header: pa.chunked_array(chunks[place], pa.string()) for header, place in places.items()}
    sheet = Sheet(Path(path).name, layout.headers, columns, lines[filled], decimal_point=layout.delimiter == ",")
    if any(ragged):
        text = (
            f"not the header's {len(names)} cells. Delete a footer or comment, put quotation marks around a cell "
            "that holds the delimiter, or export the file again."
        )
        sheet.problems.append(problem(sheet.name, None, starts[np.minimum(skipped, len(read) - 1)[ragged]], text))
    if swallowed.any():
        text = "a quotation mark opens a cell that runs on over the next rows. Close or delete it."
        sheet.problems.append(problem(sheet.name, None, lines[swallowed], text))
    return sheet
