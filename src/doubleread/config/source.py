"""The keys of a cohort that say where its data comes from and what it means."""

# Pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from calendar import monthrange
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from doubleread.config.base import ONE_OR_MORE, Section, Texts, first_if
from doubleread.config.vocabulary import Arbitration, Bundled, KeptReader

Where = dict[str, Texts]
DateOrder = Literal["day_first", "month_first", "year_first"]
Acceptable = Literal[
    "unknown_outcome", "missing_read", "missing_reader", "same_reader", "no_score", "no_final_decision", "no_date"
]


def known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise ValueError(f'"{name}" is not an encoding. Use one such as utf-8, cp1252 or utf-16.') from None
    return name


def _whole_date(given: Any) -> Any:
    if isinstance(given, str | int) and str(given).isdigit():
        raise ValueError("Write a whole date, as in 2019-01-01.")
    return given


def _different(headers: list[str]) -> list[str]:
    if len(set(headers)) < len(headers):
        raise ValueError("A header is named twice. Name it once.")
    return headers


def _lone(given: Any) -> Any:
    return given[0] if isinstance(given, list) and len(given) == 1 else given


_SeveralHeaders = Annotated[list[str], Field(min_length=1), AfterValidator(_different)]
# One header, or several: the parts of a key, or a column per breast.
Headers = Annotated[_SeveralHeaders | str, first_if(list), BeforeValidator(_lone)]


def each_of(headers: str | list[str] | None) -> list[str]:
    return [headers] if isinstance(headers, str) else headers or []


def _by_name(scores: Any) -> Any:
    return {"ai": scores} if isinstance(scores, str | int | list) and scores != [] else scores or {}


class Columns(Section):
    """Our name: the file's header."""

    episode: Headers | None = None
    outcome: Headers | None = None
    reader_1: str | None = None
    recall_1: Headers | None = None
    reader_2: str | None = None
    recall_2: Headers | None = None
    recall_3: Headers | None = None
    extra_read: Headers | None = None
    reader: str | None = None
    recall: Headers | None = None
    reads: Annotated[Texts, AfterValidator(_different)] = []
    position: str | None = None
    arbitrated: str | None = None
    final_recall: Headers | None = None
    side: str | None = None
    attempt: str | None = None
    client: Headers | None = None
    date: str | None = None
    age: str | None = None
    weight: str | None = None
    device: str | None = None
    site: str | None = None
    score_version: Annotated[dict[str, str] | str, first_if(dict)] | None = None
    score: Annotated[dict[str, Headers], BeforeValidator(_by_name)] = {}

    @property
    def named_versions(self) -> dict[str, str]:
        """The header of each score's versions, where `score_version` names the scores."""
        return self.score_version if isinstance(self.score_version, dict) else {}

    def version_header(self, score: str) -> str | None:
        return self.score_version.get(score) if isinstance(self.score_version, dict) else self.score_version


class RecallCodes(Section):
    """A number that no list has is a rating, and a recall from `at_least` on."""

    at_least: float | None = None
    recall: Texts = []
    clear: Texts = []
    exclude: Texts = []

    @model_validator(mode="after")
    def _no_blank_decision(self) -> Self:
        if any(not code.strip() for code in (*self.recall, *self.clear)):
            raise ValueError("A blank is never a decision. Take it out of recall and clear.")
        return self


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


class PositionCodes(Section):
    first: Texts = []
    second: Texts = []
    third: Texts = []


class YesNoCodes(Section):
    yes: Texts = []
    no: Texts = []


class Codes(Section):
    """What each value means. The later decisions follow `recall` unless they have codes of their own."""

    recall: RecallCodes | None = None
    recall_3: RecallCodes | None = None
    final_recall: RecallCodes | None = None
    extra_read: RecallCodes | None = None
    outcome: OutcomeCodes | None = None
    position: PositionCodes | None = None
    arbitrated: YesNoCodes | None = None
    breast_cancer: YesNoCodes | None = None
    score: YesNoCodes | None = None


class Join(Section):
    """A joined file with headers of its own for `episode` and `side`, or with a worksheet to name.

    `rename` goes from a header in the file to the name by which the rest of the config knows that column.
    """

    file: str
    episode: Headers | None = None
    side: str | None = None
    sheet: str | None = None
    rename: dict[str, str] = {}

    @model_validator(mode="after")
    def _new_names_differ(self) -> Self:
        _different(list(self.rename.values()))
        return self


def file_alone(given: Any) -> Any:
    """In place of a section, its `file` may stand alone."""
    return given if isinstance(given, dict | Section) else {"file": given}


Joins = Annotated[list[Annotated[Join, BeforeValidator(file_alone)]], ONE_OR_MORE]


class Cancers(Section):
    """A cancer registry's diagnoses, one to a row. `client` defaults to the header that `columns` has for it."""

    file: Texts = Field(min_length=1)
    client: Headers | None = None
    date: str
    where: Where = {}
    subgroups: Texts = []
    sheet: str | None = None


class Programme(Section):
    arbitration: Arbitration | None = None
    blind: bool | None = None
    kept_reader: KeptReader = "first"


class Development(Section):
    """Which episodes thresholds are chosen on."""

    share: Annotated[float, Field(ge=0, lt=1)] | None = None
    before: Annotated[date | None, BeforeValidator(_whole_date)] = None
    where: Where | None = None
    file: Texts = []
    join: Joins = []

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = [self.share is not None, self.before is not None, bool(self.where), bool(self.file)]
        if sum(rules) != 1 or (self.join and not self.file):
            raise ValueError("Give one of: share, before, where, or file (with its join).")
        return self


class FollowUp(Section):
    """Outcomes are known up to `until`, and an episode needs so many `months` for its interval cancers to appear."""

    until: Annotated[date, BeforeValidator(_whole_date)]
    months: Annotated[int, Field(ge=1, le=120)]

    @property
    def last_day(self) -> date:
        """The last day of screening with full follow-up."""
        year, month = divmod(max(12 * self.until.year + self.until.month - 1 - self.months, 12), 12)
        return date(year, month + 1, min(self.until.day, monthrange(year, month + 1)[1]))


class ImageColumns(Section):
    """`score` is one column, or a list with a column for each model."""

    episode: Headers = "episode"
    side: str = "side"
    view: str = "view"
    model: str | None = None
    score: Texts = Field(default=["score"], min_length=1)
    breast_cancer: str | None = None

    @model_validator(mode="after")
    def _models_one_way(self) -> Self:
        if self.model and len(self.score) > 1:
            raise ValueError("Give `model` with one `score` column, or a `score` column for each model.")
        return self


class Images(Section):
    """AI scores with one row per image, or per image and model. They become the score called `name`.

    They stand in a `file`, or the workflow makes them from a `folder` of DICOM files with ONNX `models`.
    `outputs` says, by a model's file name, which of its outputs is the probability of cancer.
    """

    file: Texts = []
    columns: ImageColumns = ImageColumns()
    name: str = "ai"
    folder: str | None = None
    models: Texts = []
    outputs: dict[str, str] = {}
    manifest: str | None = None
    shards: Annotated[int, Field(ge=1, le=1000)] | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        to_score = self.folder or self.models or self.outputs or self.manifest or self.shards
        if (to_score if self.file else not (self.folder and self.models)) or (
            self.folder and self.columns != ImageColumns()
        ):
            raise ValueError("Give either `file` with its `columns`, or `folder` and `models`.")
        return self


class Source(Section):
    reconstruct: Bundled | None = None
    file: Texts = []
    join: Joins = []
    cancers: Cancers | None = None
    images: Images | None = None
    where: Where = {}
    columns: Columns | None = None
    subgroups: Texts = []
    codes: Codes = Codes()
    missing: dict[str, Texts] = {}
    lower_is_suspicious: Texts = []
    programme: Programme = Programme()
    follow_up: Annotated[FollowUp | Literal["none", "complete"], first_if(dict, FollowUp)] | None = None
    sample: Literal["consecutive"] | None = None
    unscored: Literal["standard", "exclude"] = "standard"
    count_as_cancer: Annotated[list[Literal["screen_detected", "interval", "next_round"]], ONE_OR_MORE] = Field(
        ["screen_detected", "interval"], min_length=1
    )
    development: Development = Development(share=0.2)
    accept_exclusions: Annotated[list[Acceptable], ONE_OR_MORE] = []
    synthetic: bool = False
    sheet: str | None = None
    encoding: Annotated[str | None, AfterValidator(known_encoding)] = None
    decimal: Literal["point", "comma"] | None = None
    date_order: DateOrder | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.reconstruct) == bool(self.file):
            raise ValueError("Give either `file` (an extract) or `reconstruct` (a bundled cohort).")
        ignored = self.model_fields_set - {"reconstruct", "programme", "count_as_cancer"}
        if self.reconstruct and ignored:
            raise ValueError(f"A bundled cohort is built, not read, so it takes no {', '.join(sorted(ignored))}.")
        if self.images and self.images.folder and self.columns and len(each_of(self.columns.episode)) > 1:
            raise ValueError("An image has one episode id, so with `images.folder`, `episode` must be one column.")
        if self.cancers and set(self.cancers.subgroups) & set(self.subgroups):
            raise ValueError("A header is under both `subgroups` and `cancers.subgroups`. Keep one of the two.")
        stacked = [*self.file, *self.development.file]
        if len(set(stacked)) < len(stacked):
            raise ValueError("A file is named twice under `file` and `development.file`. Name it once.")
        return self

    @property
    def files(self) -> list[str]:
        """Every file that the cohort is read from."""
        files = []
        for part in (self, self.development):
            files += [*part.file, *(join.file for join in part.join)]
        files += [path for section in (self.images, self.cancers) if section for path in section.file]
        return list(dict.fromkeys(files))

    def as_params(self) -> dict[str, Any]:
        """The keys that were set, as plain data from which `Source(**params)` is this source again."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)


def score_names(source: Source, columns: Columns | None) -> list[str]:
    return [*(columns.score if columns else ()), *([source.images.name] if source.images else ())]
