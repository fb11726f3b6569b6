"""Columns of codes, names and ids. Each distinct value is interpreted once; `BLANK` stands for a missing one."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from math import isfinite

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.ingest.hashing import hash_text
from doubleread.ingest.parse.codebook import BLANK, Codebook
from doubleread.ingest.read.sheet import Sheet, may_hold
from doubleread.ingest.spelling import MISSING_MARKS, as_yaml, code_key, tidy

# A column with more values than this may hold ids, so a message does not quote them.
MOST_QUOTED = 20
_MOST_INTERPRETED = 100_000
_PADDING = " \t\r\n\u00a0\u200b\ufeff"
# As in #REF!, #DIV/0!, the German #BEZUG! and LibreOffice's Err:502. #N/A is a missing value.
_FORMULA_ERROR = r"^(#[¡¿]?[\p{Lu}/0]+[!?]|Err:\d+)$"
# Both breasts are as no side.
_SIDES = {"l": "left", "r": "right", "b": "", "both": "", "bilateral": ""}
# A tumour in ICD-10, also with Denmark's D before it; breast cancer in ICD-9; or a morphology in ICD-O.
_DISEASE_CODE = re.compile(r"d?[cd]\d{2,4}|17[45]\d?|[89]\d{3}")
_RATING_STAND_INS = (-9999, -999, -99, -9, -1, 9, 88, 98, 99, 888, 999, 9999)
_BETWEEN = "\x1f"  # parts the columns of a key. It is the unit separator, which no id holds
_BIRADS = range(7)
_VERSION = re.compile(r"\d+\.\d*[1-9]\d*|\d+(\.\d+){2,}")


def distinct(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """A column's values in the order of their first rows, and each row's place among them."""
    chunks = column.dictionary_encode().chunks
    if not chunks:
        return pa.array([], column.type), np.zeros(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim(column, _PADDING)


def or_missing(header: str, value: str = "VALUE") -> str:
    return f"Correct it, or if it stands for no value, set `missing: {{{as_yaml(header)}: [{value}]}}`."


def report_formula_errors(sheet: Sheet, header: str, listed: Collection[str]) -> None:
    """Stop at the errors that the config has not `listed`, and blank them, so that each is reported once."""
    column = sheet.columns[header]
    if may_hold(column, b"#:"):
        for error in column.filter(pc.match_substring_regex(column, _FORMULA_ERROR)).unique().to_pylist():
            if code_key(error) not in listed:
                rows, shown = pc.equal(column, error), f'"{error}"'
                sheet.report(header, rows.to_numpy(), f"{shown} is the error of a formula. {or_missing(header, shown)}")
                sheet.columns[header] = pc.if_else(rows, "", sheet.columns[header])


def report_rounded_ids(sheet: Sheet, header: str) -> None:
    column, advice = sheet.columns[header], "so different ones look alike. Export the column again, as text."
    if header in sheet.rounded:
        sheet.report(header, True, f"ids are rounded, being stored as floats with too few digits, {advice}")
    elif may_hold(column, b"+"):
        rounded = pc.match_substring_regex(column, r"^\s*\d([.,]\d+)?[eE]\+\d+\s*$").to_numpy()
        sheet.report(header, rounded, f"ids are rounded as in 1.23E+15, {advice}")


def na_advice(header: str, setting: str) -> str:
    missing = f"`missing: {{{as_yaml(header)}: [NA]}}`"
    return f"If NA is a code, add it under {setting}; if it stands for no value, set {missing}."


def shared_labels(labels: Mapping[str, str]) -> set[str]:
    return {label for label, codes in Counter(labels.values()).items() if codes > 1}


def _told_apart(labels: Mapping[str, str]) -> dict[str, str]:
    """Labels as ids. Two people can have one label, such as "Locum", so each then keeps their code too."""
    shared = shared_labels(labels)
    return {value: f"{label} ({value})" if label in shared else label for value, label in labels.items()}


def _spellings(sheet: Sheet, header: str) -> tuple[list[tuple[str, str]], np.ndarray]:
    """Each value that occurs in a selected row, as (value label, value), and each row's place; 0 is the blank."""
    values, places = distinct(sheet.columns[header])
    present = np.arange(len(values))
    if sheet.selected is not None and len(values) > _MOST_INTERPRETED:
        present = np.unique(places[sheet.selected])
    if len(present) > _MOST_INTERPRETED:
        text = f"{len(present):,} different values are far too many for this role. Map another column."
        sheet.report(header, True, text)
        present = present[:0]
    renumbered = np.zeros(len(values), np.int32)
    renumbered[present] = np.arange(1, len(present) + 1)
    labels = sheet.labels.get(header, {})
    return [("", ""), *((labels.get(v, v), v) for v in values.take(present).to_pylist())], renumbered[places]


def _key(label: str, value: str, stated: Collection[str], book: Codebook, label_is_shared: bool) -> str:
    """What a labelled value is looked up by: its label, and then itself."""
    if value in book.listed and (label_is_shared or label not in stated):
        return value
    # A label such as "missing" goes before what its value usually means.
    return label if label in stated or label in MISSING_MARKS else value


def _rating(key: str) -> float | None:
    with suppress(ValueError):
        if isfinite(value := float(key.replace(",", "."))):
            return value
    return None


def _report_ratings(sheet: Sheet, header: str, ratings: dict[int, float], places: np.ndarray, setting: str) -> None:
    """Stop at those of the `ratings`, by place, that seem to stand outside the scale. The config lists none of them."""
    sizes = np.bincount(places if sheet.selected is None else places[sheet.selected], minlength=max(ratings) + 1)
    rows = Counter[float]()
    for place, value in ratings.items():
        rows[value] += sizes[place]
    if not (scale := [value for value in +rows if value not in _RATING_STAND_INS]):
        return
    low, high = min(scale), max(scale)
    for value in +rows:
        if value in _RATING_STAND_INS and (value < 0 <= low or value > 1.4 * high > 0):
            sign = f"{value:g} lies outside the other ratings ({low:g} to {high:g})."
            advice = f"Add `exclude: [{value:g}]` to {setting}, or list it under recall or clear."
        elif value == 0 and all(step in _BIRADS for step in scale) and 4 * rows[0] < rows[1] + rows[2]:
            sign = "0 is far rarer than 1 and 2, so it may be BI-RADS 0, which is a recall."
            advice = f"Add `recall: [0]` to {setting}, or `clear: [0]` if it is the lowest rating."
        else:
            continue
        sheet.report(
            header, np.isin(places, [place for place in ratings if ratings[place] == value]), f"{sign} {advice}"
        )


def coded(
    sheet: Sheet, header: str, book: Codebook, missing: Collection[str], decimal: str | None = None
) -> tuple[np.ndarray, bool]:
    """The number of each row's code, and whether an `NA` among them could be a code that the config forgot."""
    spellings, places = _spellings(sheet, header)
    marks, shared = dict.fromkeys(map(code_key, missing), BLANK), shared_labels(sheet.labels.get(header, {}))
    pairs = [(code_key(label), code_key(value)) for label, value in spellings]
    as_found = {label if label in book.numbers else value for label, value in pairs}
    book = book.fitting(as_found - MISSING_MARKS - marks.keys())
    stated = marks | book.numbers
    numbers = np.full(len(spellings), BLANK, np.int8)
    unknown: dict[str, list[int]] = {}
    ratings: dict[int, float] = {}
    for place, (label, value) in enumerate(pairs):
        key = _key(label, value, stated, book, spellings[place][0] in shared)
        if key in stated:
            numbers[place] = stated[key]
            if key in book.numbers:
                book.met.setdefault(key, tidy(spellings[place][key != label]))
        elif book.at_least is not None and (level := _rating(key)) is not None:
            numbers[place], ratings[place] = level >= book.at_least, level
        elif key not in MISSING_MARKS:
            unknown.setdefault(label, []).append(place)
    if ratings:
        _report_ratings(sheet, header, ratings, places, book.setting)
        commas = np.isin(places, [place for place in ratings if "," in spellings[place][1]])
        # A decimal comma would stand in most of the ratings.
        if decimal == "point" or (not decimal and 2 * commas.sum() < np.isin(places, list(ratings)).sum()):
            advice = f"Keep the highest, or list the cell's text in {book.setting}; for decimals, set `decimal: comma`."
            sheet.report(header, commas, f"a comma seems to part two ratings in one cell. {advice}")
    rated = "recall" in book.meanings and len(unknown) > 2 and all(_rating(key) is not None for key in unknown)
    as_ratings = f"codes: {{{book.setting.removeprefix('codes.')}: {{at_least: LOWEST_RECALLED}}}}"
    if_rated = f" If these are ratings, set `{as_ratings}`." if rated else ""
    if len(unknown) > MOST_QUOTED:
        rows = np.isin(places, [place for found in unknown.values() for place in found])
        text = f"{len(unknown):,} different values are not in {book.setting}. Map another column."
        sheet.report(header, rows, text + if_rated)
    else:
        choices = f"{', '.join(book.meanings[:-1])} or {book.meanings[-1]}"
        for key, found in unknown.items():
            rows, value = np.isin(places, found), spellings[found[0]][0]
            if (sheet.selected is None or (rows & sheet.selected).any()) and may_be_shown(value):
                book.met.setdefault(key, tidy(value))
            sheet.report(header, rows, f"{quoted(value)} is not in {book.setting}. Add it under {choices}.{if_rated}")
    na = [place for place, (label, _) in enumerate(spellings) if code_key(label) == "na" and numbers[place] == BLANK]
    doubtful = bool(na) and book.abbreviated and "na" not in stated
    if doubtful and ("", "") in spellings[1:]:
        text = f'"NA" looks like a code, since other cells are blank. {na_advice(header, book.setting)}'
        sheet.report(header, np.isin(places, na), text)
    return numbers[places], doubtful


def may_be_shown(value: str) -> bool:
    """A long run of digits could be a client's id in the wrong column."""
    return sum(map(str.isdigit, tidy(value))) <= 4


def quoted(value: str) -> str:
    """A cell as a message may show it."""
    return f'"{tidy(value)[:40]}"' if may_be_shown(value) else "a value with many digits"


def _includes(wanted: str, found: str) -> bool:
    """Whether `found` is a subcode of the `wanted` code for a disease, as C50.4 and C509 are of C50."""
    wanted, found = wanted.replace(".", ""), found.replace(".", "")
    return bool(_DISEASE_CODE.fullmatch(wanted)) and found.startswith(wanted)


def among(sheet: Sheet, header: str, wanted: Sequence[str], subcodes: bool = False) -> tuple[np.ndarray, set[str]]:
    """Which rows hold one of the `wanted` values, or with `subcodes` one under it, and which of those occur."""
    spellings, places = _spellings(sheet, header)
    keys = {code_key(value) for value in wanted}
    hits = [
        {key for found in map(code_key, pair) for key in keys if key == found or (subcodes and _includes(key, found))}
        for pair in spellings
    ]
    occurring = set().union(*hits[1:])
    return np.array([bool(hit) for hit in hits])[places], {value for value in wanted if code_key(value) in occurring}


def looks_like_versions(header: str, values: Sequence[str]) -> bool:
    return "version" in header.casefold() or any(_VERSION.fullmatch(value.strip()) for value in values)


class Levels:
    """The names that one role takes in all of a cohort's files, numbered as they come.

    Ids are `exact`: `NA` is a name and letter case matters. Other names are one level whatever their case.
    `versions` keep their zeros, so `2.0` is not renamed `2`; so does a column that looks like one of versions.
    """

    def __init__(self, exact: bool = False, sides: bool = False, versions: bool = False) -> None:
        self.names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._exact, self._sides, self._versions = exact, sides, versions

    def _number(self, name: str) -> int:
        key = name if self._exact else code_key(name)
        if not key or (not self._exact and key in MISSING_MARKS):
            return BLANK
        if not self._exact:
            key = key.rstrip(".")
        if self._sides:
            name = key = _SIDES.get(key, key)
            if not key:
                return BLANK
        number = self._numbers.setdefault(key, len(self.names))
        if number == len(self.names):
            self.names.append(name)
        # "North" goes before "North.", "NORTH" and "north", whichever the file has first.
        sign, names = -1 if self._versions else 1, (self.names[number], name)
        self.names[number] = min(names, key=lambda n: (sign * len(n), n.isupper() or n.islower(), n))
        return number

    def read(self, sheet: Sheet, header: str, missing: Collection[str]) -> np.ndarray:
        spellings, places = _spellings(sheet, header)
        marks = set(map(code_key, missing))
        names = _told_apart(sheet.labels.get(header, {})) if self._exact else {}
        self._versions |= not self._exact and looks_like_versions(header, [label for label, _ in spellings])
        numbers = [
            BLANK
            if marks & {code_key(label), code_key(value)}
            else self._number(tidy(names.get(value, label), self._versions))
            for label, value in spellings
        ]
        return np.array(numbers, np.int16 if len(self.names) < 2**15 else np.int32)[places]


def identifiers(sheet: Sheet, header: str, missing: Collection[str]) -> pa.ChunkedArray:
    """Ids as text, so `007` is not `7`; only `7.0` is. A missing one is ""."""
    column = sheet.columns[header]
    if labels := _told_apart(sheet.labels.get(header, {})):
        column = pc.coalesce(pa.array(labels.values()).take(pc.index_in(column, pa.array(labels))), column)
    column = trimmed(column)
    if may_hold(column, b".,"):
        column = pc.replace_substring_regex(column, r"^(\d+)[.,]0+$", r"\1")
    if missing:
        marks = pa.array([mark.lower() for mark in missing])
        column = pc.if_else(pc.is_in(pc.ascii_lower(column), marks), "", column)
    return column


def one_key(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The ids that several columns make together. One with a missing part is missing."""
    if len(parts) == 1:
        return parts[0]
    lacking = reduce(pc.or_, (pc.equal(part, "") for part in parts))
    return pc.if_else(lacking, "", pc.binary_join_element_wise(*parts, _BETWEEN))


def plain_ids(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """What two spellings of one id have in common: no capitals, spaces, dashes, points, slashes or leading zeros."""
    ids = pc.utf8_lower(ids)
    if not pc.all(pc.ascii_is_alnum(ids)).as_py():  # Patterns are slow, and most ids need none.
        ids = pc.replace_substring_regex(ids, r"[\s\pZ\p{Pd}./]", "")
        ids = pc.replace_substring_regex(ids, f"{_BETWEEN}0+", _BETWEEN)
    return pc.utf8_ltrim(ids, "0")


def client_numbers(ids: pa.ChunkedArray) -> np.ndarray:
    """A positive number for each woman, which is the same in every file."""
    return np.where(pc.equal(ids, "").to_numpy(), BLANK, (hash_text(ids) >> np.uint64(1)).view(np.int64))
