"""A worksheet's columns. This runs as a program of its own, with its arguments and its result pickled.

Calamine holds every cell between the first and the last, and aborts the process if memory runs out. One stray cell
far from the table is enough for that.
"""

import io
import pickle
import sys
import zipfile
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum

from doubleread.errors import InputError
from doubleread.ingest.read.headers import HEADER_SEARCH_ROWS, Wanted, header_row, locate
from doubleread.ingest.spelling import as_yaml, matches

_FULL = {".xls": 65_536, ".xlsx": 1_048_576, ".xlsm": 1_048_576, ".xlsb": 1_048_576}
_BINARY = (".xls", ".xlsb")
# Calamine reads a formula's error as a blank. With these changes to the XML, it reads the error's text.
_ERRORS_AS_TEXT = {b' t="e"': b' t="str"', b' office:string-value="" calcext:value-type="error"': b""}


@lru_cache(4096, typed=True)
def cell_text(cell: Any) -> str:
    """A spreadsheet keeps 15 digits, so a longer number is written as it shows there: rounded."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.16e}"
    return "" if cell == "#N/A" else str(cell)


def _open(path: Path) -> CalamineWorkbook:
    if path.suffix.lower() in _BINARY or not zipfile.is_zipfile(path):
        return CalamineWorkbook.from_path(path)
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        if not any(error in content for content in map(book.read, book.namelist()) for error in _ERRORS_AS_TEXT):
            return CalamineWorkbook.from_path(path)
        for name in book.namelist():
            content = book.read(name)
            for error, as_text in _ERRORS_AS_TEXT.items():
                content = content.replace(error, as_text)
            changed.writestr(name, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _mark_errors(path: Path, name: str, rows: dict[int, list[Any]]) -> None:
    """The binary formats have no XML to change, but another library lists their errors."""
    import fastexcel

    sheet = fastexcel.read_excel(path).load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    for error in getattr(sheet.to_arrow_with_errors()[1], "errors", ()):
        if "Error(NA)" not in error.detail:
            rows[error.position[0] + 1][error.position[1]] = "#ERROR!"


def read_columns(path: Path, wanted: Wanted, chosen: str | None) -> tuple[list[str], dict[str, list[str]], list[int]]:
    """The headers, columns and row numbers of the `chosen` worksheet, or of the only one that fits best."""
    with _open(path) as book:
        names = book.sheet_names
        if chosen is not None:
            numbered = [int(chosen) - 1] if chosen.isdecimal() and 0 < int(chosen) <= len(names) else []
            if not (found := matches(chosen, names) or numbered):
                raise InputError(f'{path.name}: no sheet "{chosen}". Set `sheet` to one of: {", ".join(names)}.')
            names = [names[found[0]]]
        tables = {sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet}
        sheets = {name: book.get_sheet_by_name(name) for name in names if name in tables}
    fits = {}
    for name, sheet in sheets.items():
        start = [list(map(cell_text, row)) for row in sheet.to_python(nrows=HEADER_SEARCH_ROWS)]
        (matched, filled), place = header_row(start, wanted)
        if filled:
            fits[name] = (matched if wanted else filled, place)
    if not fits:
        raise InputError(f"{path.name}: the sheet is empty, or is a chart. Export it again, or set `sheet`.")
    name, *rivals = (name for name in fits if fits[name][0] == max(fits.values())[0])
    if rivals:
        raise InputError(
            f"{path.name}: the sheets {', '.join([name, *rivals])} fit equally well. Set `sheet` to the one to read, "
            f"as `sheet: {as_yaml(name)}`; "
            "to stack several, or in `images`, save each as a file of its own."
        )

    first = (sheets[name].start or (0, 0))[0] + 1
    rows = dict(enumerate(sheets.pop(name).to_python(), first))
    if max(rows) == _FULL.get(path.suffix.lower()):
        raise InputError(
            f"{path.name}: the sheet's last row is in use, so rows may have been cut off. Export it as CSV, or if a "
            "stray cell lies there, delete it."
        )
    if path.suffix.lower() in _BINARY:
        _mark_errors(path, name, rows)
    header = first + fits[name][1]
    headers = list(map(cell_text, rows[header]))
    lines = [n for n, row in rows.items() if n > header and any(str(cell).strip() for cell in row if cell != "")]
    body, places = [rows[line] for line in lines], locate(path.name, headers, wanted)
    return headers, {name: list(map(cell_text, map(itemgetter(place), body))) for name, place in places.items()}, lines


if __name__ == "__main__":
    try:
        pickle.dump(read_columns(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    except InputError as error:
        pickle.dump(error, sys.stdout.buffer)
