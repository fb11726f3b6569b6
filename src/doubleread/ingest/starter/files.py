"""How several files belong together: stacked, joined by episode, scores per image, or a cancer registry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from doubleread.errors import InputError
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import header_key
from doubleread.ingest.starter.columns import Column, count_of, groups_of, profile
from doubleread.ingest.starter.keys import FEW, counterpart, episode_key, matching_rows, unnamed_ids
from doubleread.ingest.starter.names import Roles, roles_by_name

MOST_ROWS = 3_000_000
_READS = ("recall_1", "recall_2", "recall", "reads", "final_recall")
_ROUND_DAYS = 730


@dataclass
class Table:
    """Files with the same headers. Its `key` holds the ids of the episodes or, in a registry, of the women."""

    paths: list[Path]
    columns: list[Column]
    roles: Roles
    key: list[Column] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.columns[0].places)

    @property
    def claim(self) -> tuple[bool, bool, int]:
        """To be the main table: by its reads, by an outcome that is not a registry's diagnosis, or by its size."""
        of_diagnoses = "other_date" in self.roles and "date" not in self.roles
        return bool(self.roles.keys() & _READS), "outcome" in self.roles and not of_diagnoses, self.size

    @property
    def dates(self) -> list[Column]:
        """Those of a diagnosis first."""
        found = [*self.roles.get("other_date", []), *self.roles.get("date", [])]
        found = [each for each in found if not re.search(r"birth|born|dob|death", each.words)]
        return sorted(found, key=lambda each: not re.search(r"diagnos|\bdx\b|incidence", each.words))

    @property
    def image_scores(self) -> list[Column]:
        """The scores, if they differ between the views of a breast."""
        if not self.key or not {"side", "view"} <= self.roles.keys():
            return []
        scores = self.roles.get("score") or [column for column in self.columns if column.continuous][:1]
        breasts = groups_of([*self.key, self.roles["side"][0]])
        return [score for score in scores if score.share_varying(breasts) > FEW]


@dataclass
class Files:
    """`columns` and `roles` are those of the `main` table, with those of the `joins` laid beside its rows."""

    main: Table
    columns: list[Column]
    roles: Roles
    joins: list[Table] = field(default_factory=list)
    images: Table | None = None
    registry: Table | None = None
    unrelated: list[Table] = field(default_factory=list)
    # For each row, whether the registry has a diagnosis in the two years after it.
    diagnosed: np.ndarray | None = None


def _tables(paths: Sequence[Path], sheet_name: str | None, encoding: str | None) -> list[Table]:
    alike: dict[frozenset[str], list[tuple[Path, Sheet]]] = {}
    for path in dict.fromkeys(paths):
        sheet = read_sheet(str(path), None, encoding, sheet_name if path == paths[0] else None, MOST_ROWS)
        if not len(sheet.lines) or not sheet.columns:
            raise InputError(*sheet.problems or [f"{path.name}: there are no rows under the header. Export it again."])
        if sum(header.strip("0123456789.,/-") == "" for header in sheet.columns) > len(sheet.columns) / 3:
            raise InputError(f"{path.name}: the first row holds values, not headers. Add a header row.")
        stack = alike.setdefault(frozenset(map(header_key, sheet.columns)), [])
        if stack:
            spelled = {header_key(header): header for header in stack[0][1].columns}
            sheet.columns = {spelled[header_key(header)]: column for header, column in sheet.columns.items()}
        stack.append((path, sheet))
    profiles = [(stack, profile([sheet for _, sheet in stack])) for stack in alike.values()]
    return [Table([path for path, _ in stack], columns, roles_by_name(columns)) for stack, columns in profiles]


def _ids(table: Table) -> list[Column]:
    return [*table.roles.get("episode", []), *table.roles.get("client", []), *unnamed_ids(table.columns, table.roles)]


def _as_registry(files: Files, table: Table) -> bool:
    """Far fewer rows than episodes, each with a woman and a date."""
    main = files.main
    if files.registry or "date" not in main.roles or not table.dates:
        return False
    women = main.roles.get("client") or [each for each in _ids(main) if [each] != main.key]
    pairs = [(ours, counterpart(ours, _ids(table), 0.02)) for ours in women]
    if "score" in table.roles or not (found := [(ours, theirs) for ours, theirs in pairs if theirs]):
        return False
    client, theirs = found[0]
    rows = matching_rows([client], [theirs])
    if (rows != BLANK).mean() > 0.5:
        return False
    screened, diagnosed = main.roles["date"][0], table.dates[0].at(rows)
    assert screened.days is not None and diagnosed.days is not None
    wait = diagnosed.per_row(diagnosed.days) - screened.per_row(screened.days)
    files.registry, table.key, files.diagnosed = table, [theirs], (wait >= 0) & (wait <= _ROUND_DAYS)
    files.roles["client"] = [client]
    return True


def _key_in(table: Table, key: Sequence[Column]) -> list[Column]:
    """The columns of `table` that hold this `key`, if it has them all."""
    found: list[Column] = []
    for part in key:
        free = [each for each in table.columns if each not in found and each not in table.roles.get("score", [])]
        if not (match := counterpart(part, free)):
            return []
        found.append(match)
    return found


def _keys(main: Table) -> list[list[Column]]:
    """The main table's key, and then the others that tell the same episodes apart."""
    by_visit = [main.roles[role][0] for role in ("client", "date") if role in main.roles]
    episodes = count_of(groups_of(main.key)) if main.key else main.size
    others = [key for key in (*([each] for each in _ids(main)), by_visit) if key and key != main.key]
    fine = [key for key in others if abs(count_of(groups_of(key)) / episodes - 1) < FEW / 10]
    return [main.key, *fine] if main.key else fine


def _join(files: Files, table: Table) -> None:
    if table.image_scores and not files.images:
        files.images = table
        return
    rows = matching_rows(files.main.key, table.key)
    known = {header_key(column.header) for column in files.columns}
    beside = {
        each: each.at(rows) for each in table.columns if each not in table.key and header_key(each.header) not in known
    }
    files.joins.append(table)
    files.columns += beside.values()
    for role, found in table.roles.items():
        if role not in ("episode", "side", "view") and (role == "score" or role not in files.roles):
            files.roles[role] = files.roles.get(role, []) + [beside[each] for each in found if each in beside]
    files.roles = {role: found for role, found in files.roles.items() if found}


def relate(paths: Sequence[Path], sheet_name: str | None, encoding: str | None) -> Files:
    tables = _tables(paths, sheet_name, encoding)
    main = max(tables, key=lambda table: table.claim)
    main.key = episode_key(main.columns, main.roles)
    files = Files(main, list(main.columns), dict(main.roles))
    others = [table for table in tables if table is not main and not _as_registry(files, table)]
    if files.registry and not main.key:
        main.key = episode_key(main.columns, files.roles)
    if others and (keys := _keys(main)):
        main.key = max(keys, key=lambda key: sum(bool(_key_in(table, key)) for table in others))
    if main.image_scores:
        files.images = main
    for table in others:
        table.key = _key_in(table, main.key)
        if table.key:
            _join(files, table)
        else:
            files.unrelated.append(table)
    return files
