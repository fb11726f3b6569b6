"""Any supported file as a `Sheet`. The extension decides the format, and a library does the reading."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from doubleread.errors import InputError
from doubleread.ingest.read.delimited import find_layout, read_delimited
from doubleread.ingest.read.sheet import HEADER_SEARCH_ROWS, Sheet, as_text, header_row, locate, refuse_beyond_limit
from doubleread.ingest.spelling import matches

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_PACKAGES = {".dta": "read_dta", ".sav": "read_sav", ".zsav": "read_sav", ".sas7bdat": "read_sas7bdat"}
_PACKAGES |= {".xpt": "read_xport"}
_FULL_WORKSHEETS = {".xls": 65_536, ".xlsx": 1_048_576, ".xlsm": 1_048_576, ".xlsb": 1_048_576}

Wanted = Collection[str] | None


@contextmanager
def _readable(path: str, *more: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, pa.ArrowException, CalamineError, *more) as error:
        raise InputError(
            f"{Path(path).name} cannot be read ({str(error).splitlines()[0].rstrip('.')}). Check that it is whole, "
            "has no password and is what its extension says, or export it again."
        ) from None


def _cell_text(cell: Any) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else str(cell)


def _worksheet(path: str, wanted: Wanted, sheet: str | None) -> tuple[list[list[Any]], int]:
    """The rows of the named worksheet, or of the only one that fits best, and which of them is the header."""
    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        if sheet is not None:
            numbered = [int(sheet) - 1] if sheet.isdecimal() and 0 < int(sheet) <= len(names) else []
            if not (places := matches(sheet, names) or numbered):
                raise InputError(f'{Path(path).name}: no sheet "{sheet}". Set `sheet` to one of: {", ".join(names)}.')
            names = [names[places[0]]]
        sheets = {name: book.get_sheet_by_name(name) for name in names}
    fits = {}
    for name, found in sheets.items():
        start = found.to_python(skip_empty_area=False, nrows=HEADER_SEARCH_ROWS)
        (matched, filled), row = header_row([list(map(_cell_text, cells)) for cells in start], wanted)
        if filled:
            fits[name] = (matched if wanted else filled, row)
    if not fits:
        raise InputError(f"{Path(path).name}: the sheet is empty. Export it again, or set `sheet`.")
    best = [name for name in fits if fits[name][0] == max(fits.values())[0]]
    if len(best) > 1:
        raise InputError(
            f"{Path(path).name}: the sheets {', '.join(best)} fit equally well. Set `sheet` to the one to read; to "
            "read several, or in `join` and `images`, save each as a file of its own."
        )
    return sheets[best[0]].to_python(skip_empty_area=False), fits[best[0]][1]


def _read_workbook(path: str, wanted: Wanted, sheet: str | None) -> Sheet:
    rows, header = _worksheet(path, wanted, sheet)
    if len(rows) == _FULL_WORKSHEETS.get(Path(path).suffix.lower()):
        raise InputError(f"{Path(path).name}: the sheet is full, so rows were probably cut off. Export it as CSV.")
    headers = list(map(_cell_text, rows[header]))
    filled = [index for index in range(header + 1, len(rows)) if any(str(cell).strip() for cell in rows[index])]
    columns = {
        name: pa.chunked_array([[_cell_text(rows[index][place]) for index in filled]], pa.string())
        for name, place in locate(path, headers, wanted).items()
    }
    return Sheet(Path(path).name, headers, columns, np.array(filled, np.int32) + 1)


def _read_parquet(path: str, wanted: Wanted) -> Sheet:
    with pq.ParquetFile(path) as file:
        refuse_beyond_limit(path, rows := file.metadata.num_rows)
        headers = file.schema_arrow.names
        flat = {h: i for h, i in locate(path, headers, wanted).items() if not file.schema_arrow.types[i].num_fields}
        columns = {name: as_text(file.read([headers[place]])[0]) for name, place in flat.items()}
    return Sheet(Path(path).name, headers, columns, np.arange(1, rows + 1, dtype=np.int32))


def _read_package(path: str, wanted: Wanted, encoding: str | None) -> Sheet:
    """A Stata, SPSS or SAS file. Values that it declares missing come out blank."""
    import pyreadstat

    read = getattr(pyreadstat, _PACKAGES[Path(path).suffix.lower()])
    options = {"encoding": encoding} if encoding else {}
    with _readable(path, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        _, meta = read(path, metadataonly=True, **options)
        refuse_beyond_limit(path, meta.number_rows or 0)
        headers = list(meta.column_names)
        used = {name: headers[place] for name, place in locate(path, headers, wanted).items()}
        if not used:
            return Sheet(Path(path).name, headers, {}, np.zeros(0, np.int32))
        frame, meta = read(path, usecols=list(set(used.values())), **options)
    columns = {}
    for name, header in used.items():
        column = pa.array(frame[header], from_pandas=True)
        # Stata's `float` has single precision: its 0.55 must not become 0.550000012 and cross a threshold.
        single = meta.readstat_variable_types[header] == "float"
        columns[name] = as_text(column.cast(pa.float32()) if single and column.type == pa.float64() else column)
    labels = {
        name: {_cell_text(value): label for value, label in meta.variable_value_labels.get(header, {}).items()}
        for name, header in used.items()
    }
    return Sheet(Path(path).name, headers, columns, np.arange(1, len(frame) + 1, dtype=np.int32), labels)


def read_sheet(
    path: str, wanted: Wanted, encoding: str | None = None, sheet: str | None = None, most_rows: int | None = None
) -> Sheet:
    """The `wanted` columns that the file has, or all of them. A text file is left soon after `most_rows`."""
    suffix = Path(path).suffix.lower()
    with _readable(path):
        if suffix in _WORKBOOKS:
            return _read_workbook(path, wanted, sheet)
        if suffix in _PARQUET:
            return _read_parquet(path, wanted)
        if suffix in _PACKAGES:
            return _read_package(path, wanted, encoding)
        return read_delimited(path, wanted, encoding, most_rows)


def read_headers(path: str, likely: Collection[str], encoding: str | None, sheet: str | None) -> list[str]:
    """A file's headers, without reading its rows where the format allows. `likely` helps to find the header row."""
    suffix = Path(path).suffix.lower()
    if suffix in _WORKBOOKS:
        return read_sheet(path, likely, encoding, sheet).headers
    if suffix in (*_PARQUET, *_PACKAGES):
        return read_sheet(path, (), encoding).headers
    with _readable(path):
        return find_layout(path, likely, encoding).headers
