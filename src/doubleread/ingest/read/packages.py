"""Stata, SPSS and SAS files, with their dates, value labels and declared missing values."""

import mmap
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.errors import InputError
from doubleread.ingest.read.headers import Wanted, locate
from doubleread.ingest.read.sheet import Sheet, refuse_beyond_limits
from doubleread.ingest.read.typed import add_column
from doubleread.ingest.read.workbook import cell_text
from doubleread.ingest.spelling import code_key

KINDS = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# By header, the keys of the values that the config lists.
Listed = Mapping[str, Collection[str]]


class _Calendar(NamedTuple):
    """Under a display format that matches `formats`, a value counts so many `steps` of a `unit` since the `start`."""

    formats: str
    start: str
    unit: str
    steps: float = 1


_SAS_DATETIMES = r"(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|(E|B|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT)"
_SAS_DATES = (
    r"(DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(E|B|IS)8601DA|JULDAY|JULIAN|MINGUO|MONNAME|"
    r"MONTH|MONYY|NENGO|NLDATE[A-Z]*|QTRR?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR|YYMON|YYWEEK[UVW]|HEB?DATE|HDATE|"
    r"[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX))"
)
_SAS = (
    _Calendar(_SAS_DATETIMES + r"[\d.]*$", "1960-01-01", "s"),
    _Calendar(_SAS_DATES + r"[\d.]*$", "1960-01-01", "D"),
)
# The library knows only some of each package's formats, and leaves the others as bare numbers.
_CALENDARS = {
    "dta": (
        _Calendar(r"%-?\d*t?d", "1960-01-01", "D"),
        _Calendar(r"%-?\d*t[cC]", "1960-01-01", "s", 1 / 1000),
        _Calendar(r"%-?\d*tw", "1960-01-01", "D", 365.25 / 52),
        _Calendar(r"%-?\d*tm", "1960-01", "M"),
        _Calendar(r"%-?\d*tq", "1960-02", "M", 3),
        _Calendar(r"%-?\d*th", "1960-03", "M", 6),
    ),
    "sav": (_Calendar(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*$", "1582-10-14", "s"),),
    "sas7bdat": _SAS,
    "xport": _SAS,
}


def _as_dates(column: pa.ChunkedArray, kind: str, display: str | None) -> pa.ChunkedArray | None:
    """The column's dates, if its display format says that it holds any. A month stays a month, as in 2019-06."""
    calendar = next((tried for tried in _CALENDARS[kind] if re.match(tried.formats, display or "", re.I)), None)
    if not calendar or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return None
    counts = np.floor(column.to_numpy() * calendar.steps + 1e-6)
    # What lies thousands of years away stays a number, which is then refused as no date.
    known = np.abs(counts) < {"s": 1e11, "D": 1e6, "M": 3e4}[calendar.unit]
    moments = np.datetime64(calendar.start) + np.where(known, counts, 0).astype(f"timedelta64[{calendar.unit}]")
    text = pa.array(moments.astype("datetime64[s]")).cast(pa.string())
    text = pc.utf8_slice_codeunits(text, 0, 7) if calendar.unit == "M" else pc.replace_substring(text, " 00:00:00", "")
    return pc.if_else(known, text, column.cast(pa.string()))


def _add_variable(sheet: Sheet, header: str, values: Any, meta: Any, kind: str, listed: Collection[str] | None) -> None:
    """What the file declares missing is blank, unless the config lists it or its label."""
    # Stata's and SAS's own missing values, such as `.a`, come as letters among the numbers.
    letters = {letter: f".{letter}" for letter in meta.missing_user_values.get(values.name, ())}
    declared = lettered = values.isin(letters)
    column = pa.chunked_array([pa.array(values.mask(lettered), from_pandas=True)])
    if (dates := _as_dates(column, kind, meta.original_variable_types.get(values.name))) is not None:
        column = dates
    # Stata's `float` has single precision: its 0.55 must not become 0.550000012 and cross a threshold.
    single = meta.readstat_variable_types[values.name] == "float" and column.type == pa.float64()
    add_column(sheet, header, column.cast(pa.float32()) if single else column)
    text = sheet.columns[header]
    if letters:
        text = pc.coalesce(pa.array(values.map(letters), pa.string(), from_pandas=True), text)
    for span in meta.missing_ranges.get(values.name, ()):
        declared = declared | values.between(span["lo"], span["hi"])
    labels = meta.variable_value_labels.get(values.name, {})
    labels = {letters.get(value) or cell_text(value): label for value, label in labels.items()}
    sheet.labels[header] = labels
    found = sheet.declared[header] = text.filter(pa.array(declared)).unique().to_pylist()
    dropped = [v for v in found if listed is not None and not {code_key(v), code_key(labels.get(v, v))} & {*listed}]
    sheet.columns[header] = pc.if_else(pc.is_in(text, pa.array(dropped, pa.string())), "", text)


def _refuse_several_data_sets(path: Path) -> None:
    """The library would take the further data sets of a SAS transport file for rows of the first."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if (count := len(re.findall(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD", content))) > 1:
            raise InputError(f"{path.name} holds {count} data sets. Export each to a file of its own.")


def read_package(path: Path, wanted: Wanted, encoding: str | None, listed: Listed) -> Sheet:
    import pyreadstat

    kind = KINDS[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    # Stata has used UTF-8 since version 14. Its earlier files do not say what their encoding is.
    with open(path, "rb") as file:
        unicode = bool(re.match(rb"<stata_dta><header><release>(?!117)", file.read(40)))
    options = {"encoding": None if unicode else encoding} | ({} if kind == "xport" else {"user_missing": True})
    try:
        _, meta = read(path, metadataonly=True, **options)
        refuse_beyond_limits(path, meta.number_rows or 0)
        if kind == "xport":
            _refuse_several_data_sets(path)
        sheet = Sheet(path.name, list(meta.column_names), {}, np.zeros(0, np.int32))
        if used := {header: sheet.headers[place] for header, place in locate(path.name, sheet.headers, wanted).items()}:
            frame, meta = read(path, usecols=list(set(used.values())), disable_datetime_conversion=True, **options)
            sheet.lines = np.arange(1, len(frame) + 1, dtype=np.int32)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(str(error)) from None
    for header, variable in used.items():
        _add_variable(sheet, header, frame[variable], meta, kind, None if wanted is None else listed.get(header, ()))
        texts = pa.chunked_array([*sheet.columns[header].chunks, list(sheet.labels[header].values())], pa.string())
        if kind == "dta" and not (unicode or encoding) and pc.all(pc.string_is_ascii(texts)).as_py() is False:
            raise UnicodeError
    return sheet
