"""The keys of a cohort that say where its data comes from and what it means."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from doubleread.config.base import Section, Texts
from doubleread.vocabulary import Arbitration, Bundled, KeptReader

Where = dict[str, Texts]


class Columns(Section):
    """Our name: the file's header."""

    episode: str | None = None
    outcome: str | None = None
    reader_1: str | None = None
    recall_1: str | None = None
    reader_2: str | None = None
    recall_2: str | None = None
    recall_3: str | None = None
    reader: str | None = None
    recall: str | None = None
    position: str | None = None
    arbitrated: str | None = None
    final_recall: str | None = None
    client: str | None = None
    date: str | None = None
    age: str | None = None
    weight: str | None = None
    device: str | None = None
    site: str | None = None
    score: Annotated[dict[str, str], BeforeValidator(lambda v: {"ai": v} if isinstance(v, str | int) else v)] = {}


class RecallCodes(Section):
    recall: Texts = []
    clear: Texts = []
    exclude: Texts = []


class OutcomeCodes(Section):
    normal: Texts = []
    benign: Texts = []
    no_abnormality: Texts = []
    no_cancer: Texts = []
    screen_detected: Texts = []
    interval: Texts = []
    next_round: Texts = []
    cancer: Texts = []
    exclude: Texts = []


class Codes(Section):
    recall: RecallCodes | None = None
    outcome: OutcomeCodes | None = None


class Programme(Section):
    arbitration: Arbitration | None = None
    kept_reader: KeptReader = "first"


class Development(Section):
    """Which episodes thresholds are chosen on."""

    share: Annotated[float, Field(ge=0, lt=1)] | None = None
    before: date | None = None
    where: Where | None = None
    file: Texts = []
    join: Texts = []

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = [self.share is not None, self.before is not None, self.where is not None, bool(self.file)]
        if sum(rules) != 1 or (self.join and not self.file):
            raise ValueError("Give one of: share, before, where, or file (with its join).")
        return self


class Source(Section):
    reconstruct: Bundled | None = None
    file: Texts = []
    join: Texts = []
    where: Where = {}
    columns: Columns | None = None
    subgroups: Texts = []
    codes: Codes = Codes()
    programme: Programme = Programme()
    follow_up: Literal["none"] | None = None
    count_as_cancer: list[Literal["screen_detected", "interval", "next_round"]] = Field(
        ["screen_detected", "interval"], min_length=1
    )
    development: Development = Development(share=0.2)
    synthetic: bool = False

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.reconstruct) == bool(self.file):
            raise ValueError("Give either `file` (an extract) or `reconstruct` (a bundled cohort).")
        ignored = self.model_fields_set - {"reconstruct", "programme", "count_as_cancer"}
        if self.reconstruct and ignored:
            raise ValueError(f"A bundled cohort is built, not read, so it takes no {', '.join(sorted(ignored))}.")
        return self

    @property
    def files(self) -> list[str]:
        """Every file that the cohort is read from."""
        return [*self.file, *self.join, *self.development.file, *self.development.join]

    def as_params(self) -> dict[str, Any]:
        """The keys that were set, as plain data from which `Source(**params)` is this source again."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)
