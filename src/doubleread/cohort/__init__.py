"""A cohort: what a bundled reconstruction and a registry's extract both become. Also its episodes since go-live."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import Arbitration
from doubleread.facts import Fact, from_json

SCORE = "score:"
GROUP = "group:"
VERSION = "score_version"  # the column of a lone score's versions, and the start of each named score's
NO_SCORE = ""  # the name of a constant that stands in for the score where there is no AI
NO_READ = -1
DECISIONS = ("recall_1", "recall_2", "recall_3", "final_recall", "extra_read")


def version_of(score: str) -> str:
    """The role, column and grouping of a named score's versions."""
    return f"{VERSION}:{score}"


def role_of(grouping: str) -> str:
    """The key of the config's `columns` behind a grouping. The versions of all the scores have the same."""
    return VERSION if grouping.startswith(version_of("")) else grouping


def version_column(episodes: pd.DataFrame, score: str) -> str:
    """The column that would hold this score's versions. The episodes lack it if the score has none."""
    return version_of(score) if version_of(score) in episodes else VERSION


@dataclass(frozen=True)
class Exclusion:
    """One line of the exclusion flow. `analysis` is `all`, `pairing` or `pathways`."""

    analysis: str
    reason: str
    episodes: int
    cancers: int


@dataclass(frozen=True)
class CohortInfo:
    """Facts about a cohort as a whole.

    The lines of `exclusions` for `all` lead from the episodes in the files to `Cohort.episodes`; those for one
    analysis lead on from there. `checks` holds the data check's counts that only the raw files can give.
    `illustrative` names the columns of a synthetic cohort that no published number pins down, and
    `personal_groupings` the groupings whose levels are readers or clients. An `enriched` sample has too many cancers
    for a programme. `score_shifts` has the month, as `2021-03`, of an unexplained step in each score that has one.
    """

    name: str
    synthetic: bool = False
    arbitration: Arbitration = "disagreements"
    single_reading: bool = False
    extra_read: bool = False  # whether one is recorded
    follow_up: bool = True
    enriched: bool = False
    score_shifts: dict[str, str] = field(default_factory=dict)
    blind: bool | None = None  # whether reader 2 reads without seeing the first read; None if nobody said
    illustrative: tuple[str, ...] = ()
    personal_groupings: tuple[str, ...] = ()
    personal_levels: dict[str, list[str]] = field(default_factory=dict)  # by grouping: they would show one reader
    # For each subgroup of numbers, and each of its bands: the band's least value, and the least above it.
    bands: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)
    exclusions: tuple[Exclusion, ...] = ()
    checks: dict[str, float] = field(default_factory=dict)
    notes: tuple[Fact, ...] = ()

    @classmethod
    def load(cls, path: str | Path) -> "CohortInfo":
        saved = from_json(Path(path).read_text(encoding="utf-8"))
        saved["exclusions"] = [Exclusion(**line) for line in saved["exclusions"]]
        return cls(**saved | {key: tuple(value) for key, value in saved.items() if isinstance(value, list)})


@dataclass(frozen=True)
class Cohort:
    """Episodes and their reads, in an order that does not depend on the order of the input's rows.

    `episodes` has a default index and always these columns:
        outcome         categorical over `vocabulary.OUTCOMES`
        cancer          bool, by `count_as_cancer`
        weight          float, 1 without sampling weights
        development     bool: thresholds are chosen on these, and judged on the rest
        in_pathways     bool: usable for the AI analyses (every decision, if there are reads)
    where they are a programme's:
        recall_1, recall_2, recall_3, final_recall      int8: 1, 0 or `NO_READ`. Single reading has no recall_2
        extra_read      likewise, if there is one. `final_recall` is the decision before it
        arbitrated      bool
    and as far as they are known:
        episode (text), client (integer code), date, age (years), device, site, score_version, `group:<name>`
        (categoricals with no missing value), `score:<name>` (float; higher is more suspicious; NaN if there is none).
    A `group:<name>` that is about tumours is NaN without a cancer. With no ids, `origin` has a cancer's file and line.

    Where the config names each score's version, `score_version:<name>` takes the place of `score_version`.

    `reads` holds the independent reads (never the arbiter's) that the pairing analysis can use, sorted by episode:
    episode (row number in `episodes`), reader (categorical text), recall (bool) and position (int8: 1 or 2, or 0
    in a reader study). It is empty where readers are not identified.

    `breasts` is empty unless scores came per image with the truth per breast: episode (row number), cancer (bool)
    and `score:<name>`.
    """

    info: CohortInfo
    episodes: pd.DataFrame
    reads: pd.DataFrame = field(default_factory=pd.DataFrame)
    breasts: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def scores(self) -> list[str]:
        """Names of the AI scores, in the config's order."""
        return [column.removeprefix(SCORE) for column in self.episodes if column.startswith(SCORE)]

    @property
    def scored(self) -> np.ndarray:
        """Which episodes have every score."""
        return self.episodes[[SCORE + name for name in self.scores]].notna().all(axis="columns").to_numpy()

    @property
    def groupings(self) -> dict[str, str]:
        """The column of `episodes` for each subgroup, and for device, site and score version."""
        named = {column.removeprefix(GROUP): column for column in self.episodes if column.startswith(GROUP)}
        versions = [column for column in self.episodes if column.startswith(VERSION)]
        return named | {column: column for column in ("device", "site", *versions) if column in self.episodes}

    @property
    def tumour_groupings(self) -> list[str]:
        """The names of the groupings that only cancers have."""
        return [name for name, column in self.groupings.items() if self.episodes[column].hasnans]

    @property
    def seats(self) -> list[str]:
        """The columns of a programme's independent reads: two, one under single reading, and none in a study."""
        return [column for column in DECISIONS[:2] if column in self.episodes]

    @property
    def double_read(self) -> bool:
        return "recall_2" in self.episodes

    def split(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The development and the test episodes of the AI analyses, indexed by their row numbers."""
        usable, development = self.episodes["in_pathways"], self.episodes["development"]
        return self.episodes[usable & development], self.episodes[usable & ~development]


@dataclass(frozen=True)
class Live:
    """The episodes since a pathway went live. They may have no outcome, and by design one read or none.

    `episodes` has `date` and the column of one `score`, as a `Cohort`'s do, and as far as they are recorded:

    device, score_version       categoricals with no missing value
    group:<name>                likewise, for each of the lock's subgroups, and for its site
    recall_1, recall_2, recall_3, extra_read, final_recall, arbitrated      1, 0 or `NO_READ`
    outcome                     a place in `vocabulary.OUTCOMES`, or −1 while it is unknown

    `excluded` has the `date` and `device` of those with a technical recall or another excluded code.
    """

    episodes: pd.DataFrame
    score: str
    excluded: pd.DataFrame
    notes: tuple[Fact, ...] = ()
