"""Gather rows into episodes, whether a row is an episode, a read, a breast or an attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from doubleread.cohort import DECISIONS, GROUP
from doubleread.config.vocabulary import OUTCOMES
from doubleread.ingest.assemble.findings import Repeated, repeats
from doubleread.ingest.assemble.subgroups import CANCER_OUTCOMES, gravest
from doubleread.ingest.hashing import hash_text, mix
from doubleread.ingest.parse.breasts import differs_by_breast, most_suspicious
from doubleread.ingest.parse.cells import distinct
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.parts import headers_of
from doubleread.ingest.parse.rows import RowReader
from doubleread.ingest.parse.values import WHERE, Rows, blanks, is_missing
from doubleread.ingest.roles import PER_READ
from doubleread.ingest.spelling import as_yaml

NO_MATCH = "no id matches an episode. Ids are compared as text, so 007 is not 7: write them alike."
_MOST_DUPLICATES = 0.05


@dataclass(frozen=True)
class Gathered:
    """`values` has one entry per episode for each role, and for `selected` (by `where`).

    `reads` (episode, reader, recall) is for a reader study alone. The episodes are known by their `ids` or, without
    an episode column, by the rows that they are.
    """

    values: dict[str, np.ndarray]
    reads: dict[str, np.ndarray]
    ids: pa.Array | Rows


def _numbered(columns: Sequence[pa.ChunkedArray], once_each: bool) -> tuple[pa.Array, np.ndarray]:
    """`distinct` for ids. Where each is expected once, sorting their hashes shows that quicker than a hash table."""
    ids = pa.chunked_array([chunk for column in columns for chunk in column.chunks]).cast(pa.large_string())
    if once_each and not repeats(hash_text(ids)).any():
        return ids.combine_chunks(), np.arange(len(ids), dtype=np.int32)
    return distinct(ids)


class Assembler:
    """Adds what it finds wrong to the reader's problems, and the rows that it sets aside to its counts."""

    def __init__(self, reader: RowReader, headers: Mapping[str, str]) -> None:
        self._headers, self._levels, self._negated = headers, reader.levels, reader.negated
        self._problems, self._counts = reader.problems, reader.counts
        self._cancers = np.zeros(0, bool)
        self._size, self._sides, self._breasts = 0, 1, np.zeros((0, 1), bool)
        # False once so much is wrong that the episodes are not worth a further look.
        self.sound = True

    def _agreed(self, rows: Rows, role: str, groups: np.ndarray, size: int) -> np.ndarray:
        """The one value that the rows of each group hold; some of them may be blank."""
        values, result = rows[role], blanks(size, rows[role])
        filled = ~is_missing(values)
        values, filled_groups = (values, groups) if filled.all() else (values[filled], groups[filled])
        result[filled_groups[::-1]] = values[::-1]
        if (result[filled_groups] != values).any():
            advice = (
                ", or map `side` if rows are breasts, as `side: HEADER`"
                if differs_by_breast(role) and "side" not in rows
                else ""
            )
            self._problems += rows.problems(
                self._headers[role],
                filled & (result[groups] != rows[role]),
                f"differs from another row of the same episode. Correct it{advice}.",
            )
        return result

    def _breast(self, rows: Rows) -> np.ndarray:
        """A row with no side is about the whole episode, which takes the first of its places."""
        return rows["episode"].astype(np.int64) * self._sides + rows["side"] + 1

    def _expected(self, breast: np.ndarray) -> np.ndarray:
        """These breasts, and those of the main files unless a row speaks for their whole episode."""
        found = np.zeros((self._size, self._sides), bool)
        found.ravel()[breast] = True
        found[:, 1:] |= self._breasts[:, 1:] & ~found[:, :1]
        return np.flatnonzero(found)

    def _per_episode(self, rows: Rows, role: str) -> np.ndarray:
        """One value for each episode. A breast of the main files with no row among `rows` counts as blank."""
        size, sides = self._size, self._sides
        if role == "date":
            earliest = blanks(size, rows[role])
            np.fmin.at(earliest, rows["episode"], rows[role])
            return earliest
        if role.startswith(GROUP) and (of_cancers := self._cancers[rows["episode"]]).any():  # she may have two tumours
            highest = gravest(rows[role][of_cancers], self._levels[role].names, rows["episode"][of_cancers], size)
            others = rows.keep(~of_cancers, "episode", "side", role)
            return np.where(self._cancers, highest, self._agreed(others, role, others["episode"], size))
        if "side" not in rows or not differs_by_breast(role):
            return self._agreed(rows, role, rows["episode"], size)
        breast = self._breast(rows)
        present = self._expected(breast)
        values = self._agreed(rows, role, breast, size * sides)[present]
        return most_suspicious(role, values, present // sides, size, role in self._negated)

    def _last_attempts(self, rows: Rows, main: Rows) -> Rows:
        """The `rows` of the attempt that is the last in `main`; of each breast, since one may be repeated alone."""
        of_rows, of_main = (
            self._breast(table) if "side" in rows and "side" in main else table["episode"] for table in (rows, main)
        )
        last = np.full(self._size * self._sides, np.nan)
        np.fmax.at(last, of_main, main["attempt"])
        attempt, latest = rows["attempt"], last[of_rows]
        text = "no attempt number, though other rows of the episode have one. Fill it in."
        self._problems += rows.problems(self._headers["attempt"], np.isnan(attempt) & ~np.isnan(latest), text)
        counted = (attempt == latest) | np.isnan(latest)
        self._counts["rows_of_other_attempts"] += int((~counted).sum())
        return rows.keep(counted)

    def _settled(self, rows: Rows, key: np.ndarray) -> bool:
        """Whether the rows that share a `key` are a breast's images or findings. If so, they now agree."""
        groups = Repeated(rows, key)
        if not groups.are_images_or_findings():
            return False
        roles = [role for role in rows.values if differs_by_breast(role)]
        self._counts["breasts_whose_rows_differ"] += groups.settle(roles, self._negated)
        return True

    def _remedy(self, rows: Rows, key: np.ndarray, repeated: np.ndarray) -> str:
        """For duplicates: a longer key if one tells most of them apart, and otherwise all that might."""
        known = headers_of("episode", self._headers)
        for roles in (["client"], ["date"], ["client", "date"]) if repeated.mean() > _MOST_DUPLICATES else ():
            if all(role in rows for role in roles):
                longer = key.astype(np.uint64)
                for role in roles:
                    longer = mix(longer, np.nan_to_num(rows[role]).astype(np.int64))
                if repeats(longer).sum() < _MOST_DUPLICATES * repeated.sum():
                    more = [header for role in roles for header in headers_of(role, self._headers)]
                    return f"The {' and '.join(roles)} tell them apart, so set `episode: {as_yaml([*known, *more])}`."
        further = [
            advice
            for role, advice in (("side", "`side` if rows are breasts"), ("attempt", "`attempt` if they are repeats"))
            if role not in rows
        ]
        return (
            f"Delete it or choose rows with `where`{', or map ' + ' or '.join(further) if further else ''}. If it is "
            f"another episode, add what tells them apart: `episode: {as_yaml([*known, 'HEADER'])}`."
        )

    def _without_duplicates(self, rows: Rows) -> Rows:
        seat = "position" if "position" in rows else "reader" if "recall" in rows else None
        parts = [role for role in (seat, "side") if role and role in rows]
        key = rows["episode"].astype(np.int64)
        for role in parts:
            key = key * (int(rows[role].max(initial=0)) + 2) + rows[role] + 1
        if seat == "reader":
            key = np.where(rows["reader"] == BLANK, -1 - np.arange(len(key)), key)
        if not (repeated := repeats(key)).any():
            return rows
        if self._settled(rows, key):
            self._counts["further_images_or_findings"] += int(repeated.sum())
            return rows
        self.sound &= bool(repeated.mean() < _MOST_DUPLICATES)
        self._problems += rows.problems(
            self._headers.get("episode"),
            repeated,
            f"a duplicate {'read' if seat else 'episode'}: an earlier row has the same "
            f"{' and '.join(['episode', *parts])}. {self._remedy(rows, key, repeated)}",
        )
        return rows.keep(~repeated)

    def _seats(self, rows: Rows) -> dict[str, np.ndarray]:
        """Rows per read as the columns of one row per episode."""
        values = {}
        for position in (1, 2, 3):
            seat = rows.keep(rows["position"] == position, "episode", "side", "reader", "recall")
            role = f"recall_{position}"
            seat.values[role] = seat["recall"]
            values[role] = self._per_episode(seat, role)
            if "reader" in rows and position < 3:
                values[f"reader_{position}"] = self._per_episode(seat, "reader")
        return values

    @staticmethod
    def _study_reads(rows: Rows) -> dict[str, np.ndarray]:
        episode, reader, recall = rows["episode"], rows["reader"], rows["recall"]
        key = episode.astype(np.int64) * (int(reader.max(initial=0)) + 2) + reader + 1
        if "side" in rows or repeats(key[reader != BLANK]).any():
            _, first, read = np.unique(key, return_index=True, return_inverse=True)
            episode, reader = episode[first], reader[first]
            recall = most_suspicious("recall", recall, read, len(first))
        return {"episode": episode, "reader": reader, "recall": recall}

    def _selected(self, rows: Rows) -> tuple[Rows, Rows]:
        """The rows that `where` keeps and that say what they are about; and the rows that it leaves out."""
        chosen = np.ones(len(rows), bool)
        for role in rows.values:
            if role.startswith(WHERE):
                chosen &= rows[role] == 1
        self._counts["rows_not_selected"] += int((~chosen).sum())
        left_out = rows.keep(~chosen, "episode", "outcome", "client", "date", *DECISIONS)
        if "position" in rows:
            chosen &= rows["position"] != BLANK
        return rows.keep(chosen), left_out

    def _join(self, values: dict[str, np.ndarray], rows: Rows, main: Rows) -> None:
        matched = rows["episode"] < self._size
        self._counts["joined_rows_without_episode"] += int((~matched).sum())
        if not matched.any():
            self._problems += rows.problems(None, ~matched, NO_MATCH)
            self.sound = False
        rows, _ = self._selected(rows.keep(matched))
        if "attempt" in rows:
            rows = self._last_attempts(rows, main)
        if "side" in rows and repeats(breast := self._breast(rows)).any():
            self._settled(rows, breast)
        settled = {"episode", "side", "attempt", *(role for role in main.values if role.startswith(WHERE))}
        for role in sorted(rows.values.keys() - settled):
            found = self._per_episode(rows, role)
            known = values.setdefault(role, found)
            differs = ~is_missing(found) & ~is_missing(known) & (found != known)
            text = "differs from the column of that name in another file. Correct it, or rename one of the two."
            self._problems += rows.problems(self._headers[role], differs[rows["episode"]], text)
            values[role] = np.where(is_missing(known), found, known)

    def gather(self, main: Rows, joins: Sequence[Rows], id_columns: list[pa.ChunkedArray]) -> Gathered:
        """`id_columns` is emptied, so that the memory of the ids is free once they are numbered."""
        ids = None
        if id_columns:
            ids, numbers = _numbered(id_columns, once_each=not joins and "recall" not in main and "side" not in main)
            id_columns.clear()
            pa.default_memory_pool().release_unused()
            ends = np.cumsum([len(rows) for rows in (main, *joins)])
            for rows, numbered in zip((main, *joins), np.split(numbers, ends[:-1]), strict=True):
                rows.values["episode"] = numbered
        else:
            main.values["episode"] = np.arange(len(main), dtype=np.int32)
        size = self._size = int(main["episode"].max()) + 1
        self._sides = 2 + max(
            (int(rows["side"].max(initial=0)) for rows in (main, *joins) if "side" in rows), default=-1
        )

        rows, left_out = self._selected(main)
        if ids is not None:
            rows = rows.keep(rows["episode"] != ids.index("").as_py())
        if "attempt" in rows:
            rows = self._last_attempts(rows, rows)
        rows = self._without_duplicates(rows)
        self._breasts = np.zeros((size, self._sides), bool)
        if "side" in rows:
            self._breasts.ravel()[self._breast(rows)] = True

        self._cancers = np.zeros(size, bool)
        if "outcome" in rows:
            self._cancers[rows["episode"][np.isin(rows["outcome"], list(map(OUTCOMES.index, CANCER_OUTCOMES)))]] = True

        of_rows = ("episode", "side", "attempt", *PER_READ)
        values = {role: self._per_episode(rows, role) for role in rows.values if role not in of_rows}
        if "position" in rows:
            values |= self._seats(rows)
        for join in joins:
            self._join(values, join, rows)

        selected = np.ones(size, bool)
        for role in [role for role in values if role.startswith(WHERE)]:
            selected &= values.pop(role) == 1
        for role in (left_out.values.keys() & values.keys()) if len(left_out) else ():
            # The exclusion flow counts the cancers of the episodes that `where` leaves out, and linkage must not give
            # their diagnoses to earlier episodes.
            theirs = blanks(size, left_out[role])
            theirs[left_out["episode"]] = left_out[role]
            if differs_by_breast(role):
                theirs = most_suspicious(role, left_out[role], left_out["episode"], size)
            values[role] = np.where(selected | is_missing(theirs), values[role], theirs)
        if "weight" in values:
            unweighted = (selected & np.isnan(values["weight"]))[rows["episode"]]
            self._problems += rows.problems(self._headers["weight"], unweighted, "no sampling weight. Fill it in.")
        reads = self._study_reads(rows) if "recall" in rows and "position" not in rows else {}
        known_by = Rows({}, main.files, main.file, main.line) if ids is None else ids[:size]
        return Gathered(values | {"selected": selected}, reads, known_by)
