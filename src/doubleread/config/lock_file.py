"""The file that `doubleread lock` writes. docs/lock-file.md describes each key."""

# Pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from doubleread.config import limits
from doubleread.config.base import Section, Share, suggestion
from doubleread.config.vocabulary import LADDERS, ArbiterName, Arbitration, KeptReader
from doubleread.config.yaml_text import read_yaml
from doubleread.errors import InputError

LOCK_VERSION = 1
UNNAMED_SCORE = "ai"  # what a lone score is called if the config gives it no name
_RATES = ("unscored", "arbitration_rate", "recall_rate", "detection_rate")  # and the share of each band
_ACCURACY = (
    *("sensitivity", "specificity", "found_sensitivity", "ppv", "reads_per_episode", *_RATES[1:]),
    *("found_sensitivity_change", "specificity_change", "recall_rate_change"),
)
# YAML writes infinity as `.inf`. It is the threshold of a band that takes no episode.
Threshold = Annotated[
    float, Field(allow_inf_nan=True), BeforeValidator(lambda given: str(given).replace(".inf", "inf"))
]


class Stratum(Section):
    """With no `device`, or no `score_version`, it is for any."""

    device: str | None = None
    score_version: str | None = None


class LockedThresholds(Stratum):
    """They are `pooled` if the device had too little data for thresholds of its own."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    scores: list[Threshold]
    pooled: bool = False

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if not all(low <= high for low, high in pairwise([*self.scores, float("inf")])):
            raise ValueError("Thresholds must be numbers that rise: list the lowest first.")
        return self


class Assumptions(Section):
    arbitration: Arbitration
    readers: int = Field(2, ge=1, le=2)
    kept_reader: KeptReader = "first"
    arbiter: ArbiterName | dict[Literal["cancer", "no_cancer"], Share] = "modelled"
    found_share: Share = 0.5


class Figure(Section):
    value: float
    low: float
    high: float


class Rate(Figure):
    @model_validator(mode="after")
    def _a_share(self) -> Self:
        if not 0 <= self.low <= self.value <= self.high <= 1:
            raise ValueError("It needs 0 ≤ low ≤ value ≤ high ≤ 1.")
        return self


class Rates(Stratum):
    rates: dict[str, Rate]


class LevelRates(Section):
    """`effects` is what the level adds to its device's rates, beside the levels of the other groupings.

    A level that is a `band` of numbers has its least value and the least above it. An open end is None.
    """

    level: str
    band: list[float | None] | None = Field(None, min_length=2, max_length=2)
    rates: dict[str, Rate]
    effects: dict[str, float] = {}


class Grouping(Section):
    """A subgroup of women, or the site."""

    group: str
    variation: dict[str, Share] = {}
    levels: list[LevelRates] = Field(min_length=1)


class Expected(Section):
    """`variation` is each rate's standard deviation from month to month, beyond chance, on the probit scale."""

    level: float = Field(ge=0.5, lt=1)
    accuracy: dict[str, Figure]
    by_device: list[Rates] = Field(min_length=1)
    variation: dict[str, Share]
    by_group: list[Grouping] | None = None

    @model_validator(mode="after")
    def _overall_first(self) -> Self:
        if self.by_device[0].device or self.by_device[0].score_version:
            raise ValueError("The first entry of by_device is for all devices together, so it names none.")
        return self


class Fingerprint(Section):
    """What `pathways/fingerprint.py` recognises a cohort's episodes by."""

    digests: list[str]
    sketch_of: list[Literal["episode", "date", "score"]] = []
    sketch: Annotated[str, Field(pattern=r"^([0-9a-f]{2})*$")] = ""


class Origin(Section):
    cohort: str
    synthetic: bool
    enriched: bool = False
    episodes: int
    cancers: int | None = None
    months: list[str] = []
    verdict: str
    recommended: bool
    locked_on: date
    files: list[str] = []
    software: dict[str, str]


class Lock(Section):
    lock_version: int
    pathway: str
    score: str = ""  # a pathway with no AI has none
    lower_is_suspicious: bool = False
    routes: list[str] = Field(min_length=1, max_length=limits.BANDS)
    by_lot: Annotated[float, Field(ge=0, le=1)] | None = None
    ladder_share: Annotated[float, Field(ge=0, le=1)] | None = None
    thresholds: list[LockedThresholds] = Field(min_length=1)
    assumptions: Assumptions
    expected: Expected | None = None
    origin: Origin | None = None
    chosen_on: Fingerprint | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(len(entry.scores) != len(self.routes) - 1 for entry in self.thresholds):
            raise ValueError(f"{len(self.routes)} routes need {len(self.routes) - 1} `scores` in each of `thresholds`.")
        if len({(entry.device is None, entry.score_version is None) for entry in self.thresholds}) > 1:
            raise ValueError("Name a device in all of `thresholds` or in none, and so too a score_version.")
        if len(self.routes) > 1 and not self.score:
            raise ValueError("Name the `score` that its thresholds are for.")
        if self.ladder_share is not None and self.routes not in LADDERS:
            raise ValueError(f"With `ladder_share`, its routes must be one of these: {LADDERS}.")
        return self

    @model_validator(mode="after")
    def _known_rates(self) -> Self:
        """A rate that is misspelt or absent would be charted against nil."""
        if not (expected := self.expected):
            return self
        bands = [f"band_{number + 1}" for number in range(len(self.routes))] if len(self.routes) > 1 else []
        rates = [*bands, *(_RATES if self.score else _RATES[1:]), *([] if self.by_lot is None else ["by_lot"])]
        levels = [level for grouping in expected.by_group or () for level in grouping.levels]
        for key, names, valid in (
            ("by_device", [name for entry in expected.by_device for name in entry.rates], rates),
            ("by_group", [name for level in levels for name in (*level.rates, *level.effects)], rates),
            ("variation", list(expected.variation), rates),
            ("accuracy", list(expected.accuracy), list(_ACCURACY)),
        ):
            if unknown := [name for name in names if name not in valid]:
                raise ValueError(f'expected.{key} has the unknown rate "{unknown[0]}". {suggestion(unknown[0], valid)}')
        if absent := [name for name in rates if name not in expected.by_device[0].rates]:
            raise ValueError(f"The first entry of expected.by_device lacks {', '.join(absent)}. Lock it again.")
        return self


def read_lock(path: str | Path) -> Lock:
    content = read_yaml(Path(path))
    if "lock_version" not in content:
        raise InputError(f"{path} is not a lock file: it has no lock_version. Make one with `doubleread lock`.")
    if content["lock_version"] != str(LOCK_VERSION):
        raise InputError(
            f"{path} has lock_version {content['lock_version']}, and this doubleread reads {LOCK_VERSION}. Upgrade it."
        )
    try:
        return Lock.model_validate(content)
    except ValidationError as error:
        messages = []
        for problem in error.errors():
            where = f"{path}, {'.'.join(map(str, problem['loc']))}" if problem["loc"] else path
            messages.append(f"{where}: {problem['msg'].removeprefix('Value error, ')}")
        raise InputError(*messages) from None
