"""A column as its values show it, before anyone has said what it is."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.ingest.parse.cells import MOST_QUOTED, distinct, identifiers
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.dates import dates
from doubleread.ingest.parse.numbers import numbers
from doubleread.ingest.parse.values import differing
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key
from doubleread.stats.counting import distinct_rows

MOST_CODES = 3 * MOST_QUOTED
LEFT = ("left", "l", "lt", "links", "li", "venstre", "v", "vänster", "sin", "gauche", "g", "izq")
RIGHT = ("right", "r", "rt", "rechts", "re", "høyre", "hoyre", "h", "höger", "dx", "droite", "d", "der")
_VALUES_TRIED, _MOST_UNREADABLE = 200, 0.1


@dataclass(eq=False)
class Column:
    """`words` are those of the header. `places` has each row's place among the distinct `values`, or `BLANK`.

    `typed` has the file's column, or one for each breast, with marks such as `NA` still among the values.
    """

    words: str
    values: pa.Array
    places: np.ndarray
    headers: list[str]
    decimal_point: bool
    typed: tuple["Column", ...] = ()
    inferred: bool = False  # whether only its values show its role

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of rows with each value, in the column's own file."""
        return np.bincount(self.places[self.filled], minlength=len(self))

    @cached_property
    def filled(self) -> np.ndarray:
        return self.places != BLANK

    @cached_property
    def keys(self) -> frozenset[str]:
        """Its codes, if it has few enough values for that."""
        return frozenset(map(code_key, self.values.to_pylist()) if len(self) <= MOST_CODES else ())

    @cached_property
    def unusual(self) -> np.ndarray:
        """The rows without its most common value, which may be the blank."""
        return self.places + 1 != np.bincount(self.places + 1).argmax()

    def per_row(self, of_values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        return np.append(of_values, blank)[self.places]

    def at(self, rows: np.ndarray) -> "Column":
        """The column as it lies beside another file, whose rows match these `rows` or are `BLANK`."""
        places = np.append(self.places, np.int32(BLANK))[rows]
        moved = replace(self, places=places, typed=tuple(column.at(rows) for column in self.typed))
        moved.sizes = self.sizes
        return moved

    def without(self, marks: Collection[str]) -> "Column":
        """The column with blanks in place of these `marks`, which are in lower case."""
        blank = pc.is_in(pc.ascii_lower(self.values), pa.array(marks)).to_numpy(False)
        places = self.per_row(np.where(blank, BLANK, np.cumsum(~blank) - 1), BLANK)
        return replace(self, values=self.values.filter(~blank), places=places.astype(np.int32))

    def _sheet(self, most: int | None = None) -> Sheet:
        values = pa.chunked_array([self.values[:most]])
        return Sheet("", [], {"": values}, np.arange(len(values)), decimal_point=self.decimal_point)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """Each value as a number, if nearly all are."""
        if not len(self) or np.isnan(numbers(self._sheet(_VALUES_TRIED), "", None, (), True)).mean() > _MOST_UNREADABLE:
            return None
        return numbers(self._sheet(), "", None, (), True)

    @cached_property
    def continuous(self) -> bool:
        found = self.numbers
        return found is not None and len(self) > MOST_QUOTED and bool((found != np.floor(found)).mean() > 0.5)

    @cached_property
    def years(self) -> bool:
        return self.numbers is not None and bool(np.isin(self.numbers, range(1980, 2100)).all())

    @cached_property
    def days(self) -> np.ndarray | None:
        """Each value as a date, if nearly all are. A bare number is none unless the header speaks of a date."""
        named = re.search("date|datum|dato|year|day|diagnosed|screened|seen", self.words)
        bare = self.numbers is not None and not self.years and len(self.values[0].as_py()) != len("20190627")
        if not len(self) or (bare and not named) or (self.years and len(self) > MOST_CODES):
            return None
        if np.isnan(dates(self._sheet(_VALUES_TRIED), "", None, ())).mean() > _MOST_UNREADABLE:
            return None
        return dates(self._sheet(), "", None, ())

    def share_varying(self, key: Sequence["Column"]) -> float:
        """Of the groups of rows that are alike in the `key`, the share in which this column takes two values."""
        groups = _groups(key)
        return differing(self.places, groups).sum() / max(np.count_nonzero(np.bincount(groups[self.filled])), 1)


def _groups(columns: Sequence[Column]) -> np.ndarray:
    """A number for each row, from 0 and the same where the `columns` are."""
    return distinct_rows(column.places + 1 for column in columns)[0]


def share_repeated(columns: Sequence[Column]) -> float:
    """The share of rows that repeat an earlier one in these `columns`."""
    return 1 - (_groups(columns).max() + 1) / len(columns[0].places)


def _column(header: str, sheets: Sequence[Sheet]) -> Column:
    """Spellings of one code count as one, and a labelled value goes by its label."""
    chunks = [chunk for sheet in sheets for chunk in identifiers(sheet, header, ()).chunks]
    values, places = distinct(pa.chunked_array(chunks, pa.string()))
    if len(values) <= MOST_CODES:
        first_spelling: dict[str, str] = {}
        spellings = [first_spelling.setdefault(code_key(text), text) for text in values.to_pylist()]
        values, merged = distinct(pa.chunked_array([spellings], pa.string()))
        places = merged[places]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", header)
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))
    typed = Column(words, values, places, [header], sheets[0].decimal_point).without([""])
    labels = sheets[0].labels.get(header, {})
    declared = [labels.get(value, value).lower() for value in sheets[0].declared.get(header, [])]
    column = typed.without([*MISSING_MARKS, *declared])
    return replace(column, typed=(typed if len(column) < len(typed) else column,))


def _both_breasts(left: Column, right: Column, words: str) -> Column:
    """One column that has, of each row's two values, the higher score or the rarer code."""
    values, places = distinct(pa.chunked_array([left.values, right.values]))
    sides = np.stack([left.per_row(places[: len(left)], BLANK), right.per_row(places[len(left) :], BLANK)])
    both = Column(words, values, sides.ravel(), left.headers + right.headers, left.decimal_point)
    rank = both.numbers if both.continuous and both.numbers is not None else -both.sizes
    higher = np.append(np.nan_to_num(rank), -np.inf)[sides].argmax(axis=0)
    return replace(both, places=np.choose(higher, sides).astype(np.int32), typed=left.typed + right.typed)


def profile(sheets: Sequence[Sheet]) -> list[Column]:
    """The columns of `sheets`, stacked. Two whose headers differ only in a word for left and for right become one."""
    columns = [_column(header, sheets) for header in sheets[0].columns]
    pairs: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in columns:
        words = column.words.split()
        for place, word in enumerate(words):
            if word in LEFT + RIGHT:
                pairs[" ".join(words[:place] + words[place + 1 :])]["left" if word in LEFT else "right"] = column
    for stem, pair in pairs.items():
        if pair.get("left") in columns and pair.get("right") in columns and pair["left"] is not pair["right"]:
            columns[columns.index(pair["left"])] = _both_breasts(pair["left"], pair["right"], stem)
            columns.remove(pair["right"])
    return columns
