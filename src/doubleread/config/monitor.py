"""A cohort's `monitor`: the episodes since go-live. It is no part of `Source`, so a new month rebuilds nothing."""

from collections import Counter
from collections.abc import Mapping

from pydantic import Field, field_validator

from doubleread.config.base import Section, Texts, suggestion
from doubleread.config.pathway import Pathway
from doubleread.config.source import Columns, Joins, Where


class Monitor(Section):
    """Its `columns` are merged over the cohort's, and its `where` replaces the cohort's."""

    file: Texts = Field(min_length=1)
    join: Joins = []  # noqa: RUF012
    pathway: str | None = None
    columns: Columns = Columns()
    where: Where | None = None
    sheet: str | None = None

    @field_validator("file")
    @classmethod
    def _each_once(cls, files: list[str]) -> list[str]:
        if twice := [path for path, count in Counter(files).items() if count > 1]:
            raise ValueError(f"{twice[0]} is listed twice. List each file once.")
        return files

    @property
    def files(self) -> list[str]:
        return [path for path, _ in self.sheets]

    @property
    def sheets(self) -> list[tuple[str, str | None]]:
        """Each file, with the worksheet that is named for it."""
        return [(path, self.sheet) for path in self.file] + [(join.file, join.sheet) for join in self.join]

    def watched(self, pathways: Mapping[str, Pathway]) -> str:
        """The name of the locked pathway that went live. Raises ValueError unless there is just one."""
        locks = {name: pathway.as_locked for name, pathway in pathways.items() if pathway.as_locked}
        if not locks:
            raise ValueError(
                "It needs a locked pathway. Run `doubleread lock`, and set `pathways: {x: {locked: FILE}}`."
            )
        name = self.pathway or next(iter(locks))
        if name not in locks or (len(locks) > 1 and not self.pathway):
            which = suggestion(self.pathway or "", locks)
            raise ValueError(
                f"Name the locked pathway that went live, as `monitor: {{file: FILE, pathway: NAME}}`. {which}"
            )
        if not locks[name].expected:
            raise ValueError(
                f"The lock of {name} expects no rates. Run it on past episodes, and lock it again from there."
            )
        return name
