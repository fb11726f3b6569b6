"""The rows of an extract's files, with each column turned into numbers by its role."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import GROUP, SCORE, VERSION, version_of
from doubleread.config.source import Codes, Columns, Join, Source
from doubleread.errors import InputError
from doubleread.facts import Fact, Name
from doubleread.ingest.parse import breasts, cells
from doubleread.ingest.parse.codebook import BLANK, Codebook, codebook
from doubleread.ingest.parse.dates import dates, days_as_text
from doubleread.ingest.parse.numbers import INFINITE, bands_to_ages, numbers, scores
from doubleread.ingest.parse.parts import lacks_a_breast, lacks_key, parts_of, setting_of, whole_role
from doubleread.ingest.parse.values import CANCERS, DEVELOPMENT, READ, WHERE, Rows, is_missing, stack
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.roles import PER_READ
from doubleread.ingest.spelling import MISSING_MARKS, code_key, header_key, matches, renamed

# The roles that say what a row is about. Without one of them, rows cannot be gathered into episodes.
_KEYS = ("episode", "side", "attempt")
_CHOICES = (WHERE, DEVELOPMENT, CANCERS)
_SCALE_RATIO = 5
# A measurement with so many values will be put in bands, for which its first digits are enough.
_MANY_VALUES, _NEEDLESS_DECIMALS = 1000, r"^\s*(-?(?:[1-9]\d*[.,]\d\d|0?[.,]0*\d{3}))\d+\s*$"
_MOST_SIDES = 3  # left, right and both


def _kind(role: str) -> str | None:
    """The key under `codes` that a column follows, or None for a column that is not coded."""
    if (role := whole_role(role)).startswith((READ, "recall_1", "recall_2")):
        return "recall"
    return role if role in Codes.model_fields and role != "score" else None


def _share_labels(sheet: Sheet, headers: Mapping[str, str], source: Source) -> None:
    """Give the readers' columns, and those under one key of `codes`, each other's value labels unless those conflict.

    A coded column may be coded in its own way. It gets them only if they fit all its values, and its codes do not.
    """
    alike = defaultdict(list)
    for role, header in headers.items():
        if kind := _kind(role):
            alike[codebook(kind, source.codes).setting.removeprefix("codes.")].append(header)
        elif role.startswith("reader"):
            alike["reader"].append(header)
    for kind, same in alike.items():
        labelled = {pair for header in same for pair in sheet.labels.get(header, {}).items()}
        if not labelled or len(labels := dict(sorted(labelled))) < len(labelled):
            continue
        for header in same:
            values = set(pc.unique(sheet.columns[header]).to_pylist()) - {""}
            if kind == "reader" or (
                values <= labels.keys() and set(map(code_key, values)) - codebook(kind, source.codes).numbers.keys()
            ):
                sheet.labels[header] = labels


class RowReader:
    """Reads the files of one cohort, and collects their problems and the names that they share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.negated = [SCORE + name for name in source.lower_is_suspicious]
        self.problems: list[str] = []
        self.levels: dict[str, cells.Levels] = defaultdict(cells.Levels)
        self.levels.update(reader=cells.Levels(exact=True), side=cells.Levels(sides=True))
        columns = source.columns or Columns()
        for role in (VERSION, *map(version_of, columns.named_versions)):
            self.levels[role] = cells.Levels(versions=True)
        self._missing = {header_key(header): marks for header, marks in source.missing.items()}
        # The header of an outcome column whose `NA` could be a code.
        self.doubtful_na: str | None = None
        self._values_seen: dict[str, set[str]] = {}
        self._largest_scores: dict[str, list[float]] = defaultdict(list)
        self._books: dict[str, Codebook] = {}
        self.label_on_two_readers = False
        self.screened_ids: list[pa.Array] = []  # kept only to compare with a cancer registry's
        self.counts = Counter[str]()
        # The parts of a key that are the date of screening, which each file may write in its own way.
        key = parts_of("episode", columns.episode)
        self._dated = {part for part, header in key.items() if len(key) > 1 and header == columns.date}

    def open(
        self, path: str, headers: Mapping[str, str], sheet: str | None = None, rename: Mapping[str, str] = {}
    ) -> Sheet | None:
        """The file's columns under the config's `headers`. A header that `rename` changes is known only as changed."""
        old_names = {header_key(new): old for old, new in rename.items()}
        gone = set(map(header_key, rename)) - old_names.keys()
        in_file = {h: old_names.get(header_key(h), h) for h in headers.values() if header_key(h) not in gone}
        listed: dict[str, set[str]] = {header: set() for header in in_file.values()}
        try:
            for role, header in headers.items():
                if header in in_file:
                    listed[in_file[header]] |= self._listed(role)
            found = read_sheet(path, list(listed), self.source.encoding, sheet, listed=listed)
        except InputError as error:
            self.problems += error.problems
            return None
        self.problems += [found.lacks(old, "join.rename") for old in rename if not matches(old, found.headers)]
        found.rename({old: new for new, old in in_file.items()})
        found.headers = renamed(found.headers, rename)
        if found.columns and not len(found.lines):
            self.problems += found.problems or [f"{found.name}: there are no rows under the header. Export it again."]
            return None
        return found

    def _chosen(self, role: str) -> list[str]:
        prefix, header = role.split(":", 1)
        source = self.source
        of_cancers = source.cancers.where if source.cancers else {}
        choices = {WHERE: source.where, DEVELOPMENT: source.development.where or {}, CANCERS: of_cancers}
        return choices[prefix + ":"][header]

    def _listed(self, role: str) -> set[str]:
        """The keys of the values to which the config gives a meaning in this role."""
        if kind := _kind(role):
            return set(codebook(kind, self.source.codes).listed)
        return set(map(code_key, self._chosen(role))) if role.startswith(_CHOICES) else set()

    def _book(self, kind: str) -> Codebook:
        """Columns that follow one key under `codes` note the values that they meet in one place."""
        book = codebook(kind, self.source.codes)
        return replace(book, met=self._books.setdefault(book.setting, book).met)

    def _marks(self, sheet: Sheet, role: str, header: str) -> list[str]:
        """The column's own marks for a missing value, once its cells are known to hold what was typed."""
        missing = self._missing.get(header_key(header), [])
        cells.report_formula_errors(sheet, header, {*map(code_key, missing), *self._listed(role)})
        if role in ("episode", "client") or role.startswith("reader"):
            cells.report_rounded_ids(sheet, header)
        return missing

    def _ids(self, sheet: Sheet, role: str, header: str) -> pa.ChunkedArray:
        """One column of a key."""
        missing = self._marks(sheet, whole_role(role), header)
        if role in self._dated:
            return days_as_text(dates(sheet, header, self.source.date_order, missing))
        if whole_role(role) == "client":
            return cells.identifiers(sheet, header, [*missing, *MISSING_MARKS])
        ids = cells.identifiers(sheet, header, missing)
        text = "no episode id. Fill it in, or delete the row if it is a total or a remark."
        sheet.report(header, pc.equal(ids, "").to_numpy(), text)
        return ids

    def _column(self, sheet: Sheet, role: str, header: str) -> np.ndarray:
        source, missing = self.source, self._marks(sheet, role, header)
        if kind := _kind(role):
            values, doubtful = cells.coded(sheet, header, self._book(kind), missing, source.decimal)
            if doubtful and role == "outcome":
                self.doubtful_na = header
            return values
        if role.startswith(_CHOICES):
            rows, seen = cells.among(sheet, header, self._chosen(role), subcodes=role.startswith(CANCERS))
            self._values_seen.setdefault(role, set()).update(seen)
            return rows.astype(np.int8)
        if role == "date":
            return dates(sheet, header, source.date_order, missing)
        if role.startswith(SCORE):
            values = scores(sheet, header, source, self._missing.get(header_key(header)), self.counts)
            if largest := np.fmax.reduce(np.abs(values), initial=0, where=np.abs(values) != INFINITE):
                self._largest_scores[header].append(largest)
            return values
        if role in ("age", "weight", "attempt"):
            return self._numbers(sheet, role, header, missing)
        self.label_on_two_readers |= role.startswith("reader") and bool(
            cells.shared_labels(sheet.labels.get(header, {}))
        )
        if role.startswith(GROUP) and pc.count_distinct(column := sheet.columns[header]).as_py() > _MANY_VALUES:
            sheet.columns[header] = pc.replace_substring_regex(column, _NEEDLESS_DECIMALS, r"\1")
        levels = self.levels["reader" if role.startswith("reader") else role]
        values = levels.read(sheet, header, missing)
        if role == "side" and len(levels.names) > _MOST_SIDES:
            sheet.report(header, values != BLANK, "too many different values for a side. Map another column.")
            return np.minimum(values, _MOST_SIDES)
        return values

    def _numbers(self, sheet: Sheet, role: str, header: str, missing: list[str]) -> np.ndarray:
        if role == "age":
            self.counts["ages_in_bands"] += bands_to_ages(sheet, header, missing)
        values = numbers(sheet, header, self.source.decimal, missing)
        if role == "weight":
            sheet.report(header, values <= 0, "a sampling weight must be above 0. Correct it.")
        elif role == "age":
            sheet.report(header, (values < 0) | (values > 120), f"not an age in years. {cells.or_missing(header)}")
        return values

    def _interpret(self, sheet: Sheet, headers: Mapping[str, str], key: str) -> tuple[Rows, pa.ChunkedArray | None]:
        """The roles that the sheet has, and the ids of its `key`. Rows that `where` leaves out raise no problem."""
        headers = {role: header for role, header in headers.items() if header in sheet.columns}
        _share_labels(sheet, headers, self.source)
        values = {r: self._column(sheet, r, header) for r, header in headers.items() if r.startswith((WHERE, CANCERS))}
        if values:
            sheet.selected = np.logical_and.reduce(list(values.values()))
        keys: dict[str, list[pa.ChunkedArray]] = defaultdict(list)
        parts: dict[str, list[np.ndarray]] = defaultdict(list)
        pending = [role for role in headers if role not in values]
        while pending:
            header = headers[part := pending.pop(0)]
            if (role := whole_role(part)) in ("episode", "client"):
                keys[role].append(self._ids(sheet, part, header))
            else:
                parts[role].append(self._column(sheet, role, header))
            if role in ("position", "view", "model") or (role == "side" and "view" in headers):
                blank = pc.is_in(pc.ascii_lower(cells.trimmed(sheet.columns[header])), pa.array(MISSING_MARKS))
                blank = blank.to_numpy() if role == "position" else True
                sheet.report(header, is_missing(parts[role][0]) & blank, f"no {role}. Fill it in.")
            if header not in (headers[later] for later in pending):
                sheet.columns[header] = pa.chunked_array([], pa.string())
                pa.default_memory_pool().release_unused()
        values |= {role: columns[0] for role, columns in parts.items()}
        per_breast = {role: columns for role, columns in parts.items() if len(columns) > 1}
        values |= breasts.of_columns(per_breast, self.negated, self.counts)
        if "client" in keys:
            values["client"] = cells.client_numbers(clients := cells.one_key(keys["client"]))
            if self.source.cancers and key != "client":
                self.screened_ids += clients.cast(pa.string()).chunks
        self.problems += sheet.problems
        rows = Rows(values, (sheet.name,), np.zeros(len(sheet.lines), np.int16), sheet.lines)
        return rows, cells.one_key(keys[key]) if key in keys else None

    def read(
        self, files: Sequence[str], joins: Sequence[Join], headers: Mapping[str, str], section: str = "columns"
    ) -> tuple[Rows, list[Rows], list[pa.ChunkedArray]] | None:
        """The stacked `files`, each of the `joins`, and the ids of them all in that order: in a registry, the women's.

        A column comes from `files` if they have it; a score also from any join, so that two of one name are
        compared, and `where` holds for every file with its column. The config names the `headers` under `section`.
        The result is None if the rows cannot be gathered into episodes.
        """
        source, key = self.source, "client" if section == "cancers" else "episode"
        worksheets = {"columns": source.sheet, "cancers": source.cancers.sheet if source.cancers else None}
        opened = [self.open(path, headers, worksheets.get(section)) for path in files]
        main = [(sheet, headers) for sheet in opened if sheet]
        here = {whole_role(role) for role, h in headers.items() if any(h in sheet.columns for sheet, _ in main)}
        here |= {"episode", "attempt", *PER_READ} if section == "columns" else set(map(whole_role, headers))
        shared = {*_KEYS, *(role for role in headers if role.startswith((SCORE, WHERE)))}
        sought = {
            role: header
            for role, header in headers.items()
            if (whole_role(role) not in here and not role.startswith(READ)) or whole_role(role) in shared
        }
        joined, lacking = [], []
        for join in joins:
            theirs = sought | parts_of("episode", join.episode) | parts_of("side", join.side)
            opened.append(sheet := self.open(join.file, theirs, join.sheet, join.rename))
            if sheet:
                joined.append((sheet, theirs))
                lacking += lacks_key(sheet, theirs, join) + lacks_a_breast(sheet, theirs)

        whole = all(opened)
        for role, header in headers.items():
            setting = setting_of(role, section)
            if whole_role(role) in here or role.startswith(READ):
                lacking += [sheet.lacks(header, setting) for sheet, _ in main if header not in sheet.columns]
            elif all(opened) and not any(mapped[role] in sheet.columns for sheet, mapped in joined):
                self.problems.append(main[0][0].lacks(header, setting, [sheet for sheet, _ in joined]))
                whole &= not role.startswith(WHERE) and role != "side"
        self.problems += lacking
        read = [self._interpret(sheet, mapped, key) for sheet, mapped in (*main, *joined)]
        if lacking or not whole:
            return None
        rows = [found for found, _ in read]
        return stack(rows[: len(main)]), rows[len(main) :], [ids for _, ids in read if ids is not None]

    def codes_to_complete(self) -> list[str]:
        return [block for book in self._books.values() for block in book.to_complete()]

    def scale_notes(self, headers: Sequence[str]) -> list[Fact]:
        """A note for each of these scores that seems to be a fraction in one file and a percentage, say, in another."""
        return [
            Fact(
                "data.two_scales",
                header=Name(header),
                higher=Name(f"{max(largest):g}"),
                lower=Name(f"{min(largest):g}"),
            )
            for header, largest in self._largest_scores.items()
            if header in headers and max(largest) > _SCALE_RATIO * min(largest)
        ]

    def unmatched_settings(self, headers: Sequence[str]) -> list[str]:
        """Values of `where` that no row holds, and headers under `missing` that are not read: both are slips."""
        known = set(map(header_key, headers))
        return [
            f'config, {setting_of(role)}: no row has "{value}" in column "{role.split(":", 1)[1]}". Correct the value.'
            for role, seen in self._values_seen.items()
            for value in self._chosen(role)
            if value not in seen
        ] + [
            f'config, missing: "{header}" is not a column in use. Name a header of the file, as `columns` does.'
            for header in self.source.missing
            if header_key(header) not in known
        ]
