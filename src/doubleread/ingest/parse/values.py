"""Rows whose columns have become numbers, by role. A missing value is NaN among floats and `BLANK` among integers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.read.sheet import problem

# With `SCORE` and `GROUP`, the roles that end in a name of the user's.
WHERE = "where:"
DEVELOPMENT = "development:"
CANCERS = "cancers:"
READ = "read:"

# An array for each role.
Values = dict[str, np.ndarray]


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.isnan(values) if values.dtype.kind == "f" else values == BLANK


def blanks(size: int, like: np.ndarray) -> np.ndarray:
    return np.full(size, np.nan if like.dtype.kind == "f" else BLANK, like.dtype)


def differing(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Which of the `groups`, numbered from 0, hold two different `values`. A blank is none."""
    filled, last = ~is_missing(values), blanks(groups.max(initial=-1) + 1, values)
    values, groups = values[filled], groups[filled]
    last[groups] = values
    return np.bincount(groups[last[groups] != values], minlength=len(last)) > 0


@dataclass(frozen=True)
class Rows:
    """`values` by role; `file` (a place in `files`) and `line` say where each row came from."""

    values: dict[str, np.ndarray]
    files: tuple[str, ...]
    file: np.ndarray
    line: np.ndarray

    def __len__(self) -> int:
        return len(self.line)

    def __getitem__(self, role: str) -> np.ndarray:
        return self.values[role]

    def __contains__(self, role: str) -> bool:
        return role in self.values

    def keep(self, rows: np.ndarray, *roles: str) -> "Rows":
        """The `rows` (a mask), with the given roles or with all."""
        values = {role: column for role, column in self.values.items() if not roles or role in roles}
        if rows.all():
            return replace(self, values=values)
        return Rows(
            {role: column[rows] for role, column in values.items()}, self.files, self.file[rows], self.line[rows]
        )

    def problems(self, header: str | None, rows: np.ndarray, text: str) -> list[str]:
        """One message for each file that has some of the `rows` (a mask)."""
        files, lines = self.file[rows], self.line[rows]
        return [problem(self.files[file], header, lines[files == file], text) for file in np.unique(files)]


def stack(parts: Sequence[Rows]) -> Rows:
    """The rows of the `parts`, one after another."""
    if len(parts) == 1:
        return parts[0]
    files_before = accumulate((len(part.files) for part in parts), initial=0)
    return Rows(
        {role: np.concatenate([part[role] for part in parts]) for role in parts[0].values},
        tuple(file for part in parts for file in part.files),
        np.concatenate([part.file + before for part, before in zip(parts, files_before, strict=False)]),
        np.concatenate([part.line for part in parts]),
    )
