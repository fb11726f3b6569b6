"""The record that declares a table. What may be shared of a table follows from what its columns mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

NOT_JUDGED = "cannot be judged"  # a flag in `reader_audit`, beside `low`, `within` and `high`
CLEAR_SHORTFALL = 0.1  # the share of their expected cancers that no spread between readers excuses one for missing
# A single-reading programme has the reader audit without the pairing analysis, under these names.
SINGLE_AUDIT = {name: f"single_{name}" for name in ("reader_audit", "funnel", "funnel_summary")}
PAPER_FILES = ".files.json"  # in a paper's folder, the names of the files that a run wrote there
COHORT_FILES = ("episodes.parquet", "reads.parquet", "breasts.parquet", "cohort.json")


class Use(Enum):
    ANSWER = auto()  # it answers a user's question, so every run puts it in tables/
    WORKING = auto()  # figures and pages need it, in data/. With `papers`, or as a target, tables/ has a copy
    PAPERS = auto()  # it is computed only with `papers`, or as a target


class Meaning(Enum):
    NAME = auto()  # a word of the product or of the config, such as a metric or a pathway
    WHOLE = auto()  # a figure for the whole cohort, or for its development or test set
    READER = auto()  # names a reader, or is a figure for one
    PART = auto()  # a count of some of the episodes, such as those excluded
    FACTS = auto()  # a `Fact`, or a list of them
    CONTRAST = auto()  # `auc`, or a curve or an area that rests on the cases of one outcome
    LEVEL = auto()  # names a subgroup, a device or a version, or is a figure for one. Its table has a rule in `sharing`


@dataclass(frozen=True)
class TableSpec:
    """A table that a `stage` writes for a cohort. The catalogue fills in that and its `name`.

    `layout` has the columns in their order; a key may hold several, with spaces between. Where one table holds
    several kinds of figure, `sections` says for each `name` (or `name/metric`) what its rows are: WHOLE, PART, or LEVEL
    for one whose `metric` names a grouping. A `shared` table gets a sheet of the workbook, unless it is only
    `for_figures`.
    """

    layout: Mapping[str, Meaning]
    use: Use = Use.ANSWER
    shared: bool = False
    for_figures: bool = False
    sections: Mapping[str, Meaning] = field(default_factory=dict)
    name: str = ""
    stage: str = ""

    def __post_init__(self) -> None:
        meanings = set(self.layout.values())
        if not meanings or not all(isinstance(meaning, Meaning) for meaning in meanings):
            raise TypeError("A table needs a Meaning for each of its columns.")
        if self.shared and Meaning.READER in meanings:
            raise TypeError("A table with a column for single readers cannot be shared.")

    @property
    def columns(self) -> list[str]:
        return [column for names in self.layout for column in names.split()]

    @property
    def folder(self) -> str:
        """Where its stage writes it. Facts stay in `data`, and a later stage puts them in `tables` as sentences."""
        return "data" if self.use is Use.WORKING or self.meaning(Meaning.FACTS) else "tables"

    def meaning(self, *meanings: Meaning) -> list[str]:
        """The columns with any of these meanings."""
        return [column for names, meaning in self.layout.items() if meaning in meanings for column in names.split()]
