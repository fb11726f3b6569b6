"""Columns of numbers, with either decimal mark. A missing number is NaN."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.ingest.parse.cells import MOST_QUOTED, quoted, trimmed
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key

_MARKS = {"point": ".", "comma": ","}
# Numbers that registries commonly write where they have no value.
_STAND_INS = (-9999, -999, -99, -9, -1, 99, 888, 999, 9999, 99999)


def _matching(text: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, f"^[+-]?(?:{pattern})$").to_numpy()


def _written_with(text: pa.ChunkedArray, mark: str) -> np.ndarray:
    """Which cells are numbers if `mark` is the decimal mark; the other mark may then group thousands."""
    thousands = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+(?:[{mark}]\d*)?"
    return _matching(text, rf"(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][+-]?\d+)?|{grouped}")


def _read_with(text: pa.ChunkedArray, valid: np.ndarray, mark: str) -> np.ndarray:
    text = pc.if_else(valid, text, "nan")
    for grouping in ("," if mark == "." else ".", " ", "'"):
        text = pc.replace_substring(text, grouping, "")
    return pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy()


def _plain(text: pa.ChunkedArray, sheet: Sheet, decimal: str | None) -> np.ndarray | None:
    """The numbers, in the usual case that all have a decimal point which cannot be a thousands mark."""
    try:
        values = text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    certain = sheet.decimal_point or decimal == "point" or ((values > 0) & (values < 1)).any()
    return values if certain else None


def _as_people_write(text: pa.ChunkedArray, sheet: Sheet, header: str, decimal: str | None) -> np.ndarray:
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    filled = text.is_valid().to_numpy()
    text = text.fill_null("")
    valid = {mark: _written_with(text, mark) for mark in _MARKS.values()}
    mark = _MARKS[decimal] if decimal else max(valid, key=lambda mark: valid[mark].sum())
    values = _read_with(text, valid[mark], mark)
    if not decimal and valid["."].sum() == valid[","].sum():
        either = valid["."] & valid[","] & (values != _read_with(text, valid[","], ","))
        if sheet.decimal_point:
            either &= pc.match_substring(text, ",").to_numpy()
        advice = "numbers such as 1,234 and 1.234 can be read in two ways. Set `decimal` to point or comma."
        sheet.report(header, either, advice)
    bad = filled & ~valid[mark] & (True if sheet.selected is None else sheet.selected)
    if bad.any():
        wrong = text.filter(bad).unique()
        example = f" (the first is {quoted(wrong[0].as_py())})" if len(wrong) <= MOST_QUOTED else ""
        sheet.report(
            header,
            bad,
            f'not a number with the decimal mark "{mark}"{example}. '
            f"Correct it, or if it stands for no value, list it as in `missing: {{{header}: [VALUE]}}`.",
        )
    return values


def numbers(sheet: Sheet, header: str, decimal: str | None, missing: Collection[str]) -> np.ndarray:
    text = trimmed(sheet.columns[header])
    marks = pa.array(sorted(MISSING_MARKS | {mark.lower() for mark in missing}))
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), marks), None, text)
    values = _plain(text, sheet, decimal)
    if values is None:
        values = _as_people_write(text, sheet, header, decimal)
    sheet.report(header, np.isinf(values), "not a finite number. Correct it, or leave it blank.")
    stand_ins = [float(key) for key in map(code_key, missing) if key.removeprefix("-").isdecimal()]
    return np.where(np.isinf(values) | np.isin(values, stand_ins), np.nan, values + 0.0)


def report_stand_ins(sheet: Sheet, header: str, values: np.ndarray) -> None:
    """Stop at a value such as -1 or 999 that lies apart from all the others: it is probably no measurement."""
    suspect = np.isin(values, _STAND_INS)
    if not suspect.any():
        return
    others = values[~suspect & ~np.isnan(values)]
    if len(np.unique(others)) < 5:
        return
    low, high = others.min(), others.max()
    for value in np.unique(values[suspect]):
        if value < 0 <= low or max(low - value, value - high) > 2 * (high - low):
            sheet.report(
                header,
                values == value,
                f"{value:g} lies far from the other values ({low:g} to {high:g}). If it stands for no value, set "
                f"`missing: {{{header}: [{value:g}]}}`; if it is real, `missing: {{{header}: []}}`.",
            )
