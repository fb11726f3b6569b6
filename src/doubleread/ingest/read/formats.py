"""Any supported file as a `Sheet`. The extension decides the format, and a library does the reading."""

import pickle
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from doubleread.errors import InputError
from doubleread.ingest.read import workbook
from doubleread.ingest.read.delimited import find_layout, read_delimited
from doubleread.ingest.read.headers import Wanted, locate
from doubleread.ingest.read.sheet import ENCODING_ADVICE, Sheet, refuse_beyond_limits
from doubleread.ingest.spelling import code_key

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_PACKAGES = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# Beyond these, a type cannot tell one whole number from the next.
_LARGEST_EXACT = {pa.float32(): 2**24, pa.float64(): 2**53}
# By header, the keys of the values that the config lists.
Listed = Mapping[str, Collection[str]]


@contextmanager
def _readable(path: Path, *more: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, zlib.error, zipfile.BadZipFile, pa.ArrowException, *more) as error:
        if isinstance(error, UnicodeError) or "byte sequence" in str(error):
            advice = "If it is not text, unpack it or give it the extension of its format."
            raise InputError(f"{path.name}: some of it cannot be read as text. {ENCODING_ADVICE} {advice}") from None
        raise InputError(
            f"{path.name} cannot be read ({str(error).splitlines()[0].rstrip('.')}). Check that it is whole, has no "
            "password and is what its extension says, or export it again."
        ) from None


def _read_workbook(path: Path, wanted: Wanted, sheet: str | None) -> Sheet:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            refuse_beyond_limits(path, unpacked_bytes=sum(part.file_size for part in book.infolist()))
    command = [sys.executable, "-P", "-m", workbook.__name__]
    done = subprocess.run(command, input=pickle.dumps((path, wanted, sheet)), capture_output=True)
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode not in (0, 1) or "MemoryError" in last_words or "Cell limit" in last_words:
        raise InputError(
            f"{path.name}: a sheet spans more cells than the limit of 100 million, or than memory holds. Delete any "
            "stray cell far from the table (Ctrl+End finds it), or export the table as CSV."
        )
    if done.returncode:
        raise OSError(last_words.split(": ", 1)[-1])
    if isinstance(result := pickle.loads(done.stdout), InputError):
        raise result
    headers, columns, lines = result
    texts = {header: pa.chunked_array([cells], pa.string()) for header, cells in columns.items()}
    return Sheet(path.name, headers, texts, np.array(lines, np.int32))


def _add_column(sheet: Sheet, header: str, column: pa.ChunkedArray) -> None:
    """A typed column as the text that a CSV file would hold. Numbers keep every digit."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    text = column.cast(pa.string())
    if largest_exact := _LARGEST_EXACT.get(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        text = pc.if_else(whole, pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string()), text)
        text = pc.if_else(pc.is_nan(column), "", text)
        if (pc.max(pc.abs(column)).as_py() or 0) > largest_exact:
            sheet.rounded.add(header)
    sheet.columns[header] = text.fill_null("")


def _read_parquet(path: Path, wanted: Wanted) -> Sheet:
    with pq.ParquetFile(path) as file:
        refuse_beyond_limits(path, rows := file.metadata.num_rows)
        sheet = Sheet(path.name, file.schema_arrow.names, {}, np.arange(1, rows + 1, dtype=np.int32))
        for header, place in locate(path.name, sheet.headers, wanted).items():
            if not file.schema_arrow.types[place].num_fields:
                _add_column(sheet, header, file.read([sheet.headers[place]])[0])
    return sheet


def _add_variable(sheet: Sheet, header: str, values: Any, meta: Any, listed: Collection[str]) -> None:
    """A package's column. What the file declares missing is blank, unless the config lists it or its label."""
    # Stata's and SAS's own missing values, such as `.a`, come as letters among the numbers.
    letters = {letter: f".{letter}" for letter in meta.missing_user_values.get(values.name, ())}
    declared = lettered = values.isin(letters)
    column = pa.chunked_array([pa.array(values.mask(lettered), from_pandas=True)])
    # Stata's `float` has single precision: its 0.55 must not become 0.550000012 and cross a threshold.
    single = meta.readstat_variable_types[values.name] == "float" and column.type == pa.float64()
    _add_column(sheet, header, column.cast(pa.float32()) if single else column)
    text = sheet.columns[header]
    if letters:
        text = pc.coalesce(pa.array(values.map(letters), pa.string(), from_pandas=True), text)
    for span in meta.missing_ranges.get(values.name, ()):
        declared = declared | values.between(span["lo"], span["hi"])
    labels = meta.variable_value_labels.get(values.name, {})
    labels = {letters.get(value) or workbook.cell_text(value): label for value, label in labels.items()}
    sheet.labels[header] = labels
    dropped = text.filter(pa.array(declared)).unique().to_pylist()
    dropped = [v for v in dropped if code_key(v) not in listed and code_key(labels.get(v, v)) not in listed]
    sheet.columns[header] = pc.if_else(pc.is_in(text, pa.array(dropped, pa.string())), "", text)


def _read_package(path: Path, wanted: Wanted, encoding: str | None, listed: Listed) -> Sheet:
    """A Stata, SPSS or SAS file."""
    import pyreadstat

    kind = _PACKAGES[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    # Stata has used UTF-8 since version 14. Its earlier files do not say what their encoding is.
    with open(path, "rb") as file:
        unicode = bool(re.match(rb"<stata_dta><header><release>(?!117)", file.read(40)))
    options = {"encoding": None if unicode else encoding} | ({} if kind == "xport" else {"user_missing": True})
    with _readable(path, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        _, meta = read(path, metadataonly=True, **options)
        refuse_beyond_limits(path, meta.number_rows or 0)
        sheet = Sheet(path.name, list(meta.column_names), {}, np.zeros(0, np.int32))
        if used := {header: sheet.headers[place] for header, place in locate(path.name, sheet.headers, wanted).items()}:
            frame, meta = read(path, usecols=list(set(used.values())), **options)
            sheet.lines = np.arange(1, len(frame) + 1, dtype=np.int32)
    for header, variable in used.items():
        _add_variable(sheet, header, frame[variable], meta, listed.get(header, ()))
        texts = pa.chunked_array([*sheet.columns[header].chunks, list(sheet.labels[header].values())], pa.string())
        if kind == "dta" and not (unicode or encoding) and pc.all(pc.string_is_ascii(texts)).as_py() is False:
            raise UnicodeError
    return sheet


def read_sheet(
    file: str,
    wanted: Wanted,
    encoding: str | None = None,
    sheet: str | None = None,
    most_rows: int | None = None,
    listed: Listed | None = None,
) -> Sheet:
    """The `wanted` columns that the file has, or all of them. A text file is left soon after `most_rows`."""
    with _readable(path := Path(file)):
        if path.suffix.lower() in _WORKBOOKS:
            return _read_workbook(path, wanted, sheet)
        if path.suffix.lower() in _PARQUET:
            return _read_parquet(path, wanted)
        if path.suffix.lower() in _PACKAGES:
            return _read_package(path, wanted, encoding, listed or {})
        return read_delimited(path, wanted, encoding, most_rows)


def read_headers(file: str, likely: Collection[str], encoding: str | None, sheet: str | None) -> list[str]:
    """A file's headers, without reading its rows where the format allows. `likely` helps to find the header row."""
    with _readable(path := Path(file)):
        if path.suffix.lower() not in (*_WORKBOOKS, *_PARQUET, *_PACKAGES):
            return find_layout(path, likely, encoding).headers
    return read_sheet(file, likely if path.suffix.lower() in _WORKBOOKS else (), encoding, sheet).headers
