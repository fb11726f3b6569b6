"""A pathway in the config: its routes, and whether its thresholds are given, searched for or locked."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import comb
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from doubleread.config import limits
from doubleread.config.base import Section, Share, first_if, suggestion
from doubleread.config.lock_file import UNNAMED_SCORE, Lock, read_lock
from doubleread.config.vocabulary import LADDERS, ArbiterName
from doubleread.errors import InputError

SEARCH_CONFIDENCE = 0.95  # one-sided, unless a search states its own


class Thresholds(Section):
    """Fixed thresholds, lowest first: as scores, or as levels that are looked up on the development set."""

    score: list[float] | None = None
    specificity: list[Share] | None = None
    quantile: list[Share] | None = None

    @property
    def values(self) -> list[float]:
        return self.score or self.specificity or self.quantile or []

    @model_validator(mode="after")
    def _one_rising_list(self) -> Self:
        if sum(given is not None for given in (self.score, self.specificity, self.quantile)) != 1:
            raise ValueError("Give a list of scores, or one of {specificity: [...]} and {quantile: [...]}.")
        if any(low > high for low, high in pairwise(self.values)):
            raise ValueError("Thresholds must rise: list the lowest first.")
        return self


class Constraints(Section):
    """Bounds that a searched operating point must keep on the development set. `current` is the comparator's."""

    min_sensitivity: Share | Literal["current"] | None = None
    min_specificity: Share | Literal["current"] | None = None
    max_recall_rate: Share | Literal["current"] | None = None
    max_arbitration_rate: Share | Literal["current"] | None = None
    max_reads_per_episode: Annotated[float, Field(ge=0)] | Literal["current"] | None = None
    human_sees_all: bool = False


class Search(Section):
    goal: Literal["youden", "most_cancers", "more_cancers", "fewest_recalls", "fewest_reads", "lowest_cost"] = "youden"
    against: Literal["current", "mean_reader"] = "current"
    constraints: Constraints = Constraints()
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | None = None
    grid: Annotated[int, Field(ge=2, le=limits.SEARCH_GRID)] | None = None


class ArbiterRates(Section):
    cancer: Share
    no_cancer: Share


Arbiter = Annotated[ArbiterName | ArbiterRates, first_if(str)]


def _thresholds_section(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return {"score": given}
    return {"score": [given]} if isinstance(given, str | float | int) else given


def _known_route(name: str, info: ValidationInfo) -> str:
    """Routes are declared in a higher layer, so their names come as the context of the validation."""
    if info.context and name not in info.context:
        raise ValueError(f'"{name}" is not allowed. {suggestion(name, info.context)}')
    return name


RouteNames = Annotated[list[Annotated[str, AfterValidator(_known_route)]], Field(min_length=1, max_length=limits.BANDS)]


class Pathway(Section):
    """`any_recall_routes` take the place of `routes` in a programme that arbitrates every flag.

    A pathway that is `only_for` one kind of programme is not tried in any other. A `ladder` takes its thresholds
    from all the episodes. With `by_lot`, only that share of the episodes takes a pathway's one route. With `keep`, a
    lock is moved to the `score`, and gets new thresholds.
    """

    routes: RouteNames
    any_recall_routes: RouteNames | None = None
    only_for: Literal["single_reading", "extra_read"] | None = None
    thresholds: Annotated[Thresholds | None, BeforeValidator(_thresholds_section)] = None
    search: Search = Search()
    arbiter: Arbiter = "modelled"
    found_share: Share | None = None
    score: str | None = None
    locked: Lock | None = None
    keep: Literal["shares"] | None = None
    ladder: bool = False
    by_lot: Share | None = None

    @property
    def searched(self) -> bool:
        return self.thresholds is None and self.locked is None and len(self.routes) > 1 and not self.ladder

    @property
    def as_locked(self) -> Lock | None:
        """Its lock, if it uses the lock's own thresholds."""
        return None if self.keep else self.locked

    @property
    def on_a_ladder(self) -> bool:
        """Whether it is a ladder, or a step of one that was locked."""
        return self.ladder or (self.locked is not None and self.locked.ladder_share is not None)

    @property
    def uses_development(self) -> bool:
        return self.searched or (self.thresholds is not None and self.thresholds.score is None)

    @model_validator(mode="before")
    @classmethod
    def _from_its_lock(cls, given: Any) -> Any:
        """Only its `score` and what to `keep` may stand beside the name of a `locked` file."""
        if not isinstance(given, dict) or not isinstance(given.get("locked"), str | Path):
            return given
        if stated := sorted(given.keys() - {"locked", "score", "keep"}):
            raise ValueError(f"A locked pathway takes everything from its file. Take out: {', '.join(stated)}.")
        try:
            lock = read_lock(given["locked"])
        except InputError as error:
            raise ValueError(" ".join(error.problems)) from None
        assumed = lock.assumptions.model_dump(include={"arbiter", "found_share"})
        return given | assumed | {"locked": lock, "routes": lock.routes, "by_lot": lock.by_lot}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        needed = len(self.routes) - 1
        if self.thresholds and len(self.thresholds.values) != needed:
            raise ValueError(f"{len(self.routes)} routes need {needed} thresholds, not {len(self.thresholds.values)}.")
        if len(self.any_recall_routes or self.routes) != len(self.routes):
            raise ValueError("Give as many `any_recall_routes` as `routes`.")
        if self.keep and not (self.locked and needed):
            raise ValueError("`keep` moves a lock's thresholds to another score. Name such a lock as `locked`.")
        if self.by_lot is not None and needed:
            raise ValueError("`by_lot` needs no score, so it takes exactly one route.")
        if self.ladder and (
            self.routes not in LADDERS or self.any_recall_routes or self.thresholds or self.search != Search()
        ):
            raise ValueError(f"A ladder takes no thresholds or search, and one of these as its routes: {LADDERS}.")
        if self.thresholds and self.search != Search():
            raise ValueError("Give `thresholds` or `search`, not both.")
        if self.search.grid and (sets := comb(self.search.grid + needed - 1, needed)) > limits.THRESHOLD_SETS:
            raise ValueError(f"Its grid has {sets:,} sets, over the limit of {limits.THRESHOLD_SETS:,}. Lower it.")
        if self.search.against == "mean_reader" and needed != 1:
            raise ValueError("`against: mean_reader` tunes the AI alone, so it needs exactly two routes.")
        return self


def old_score(moved: Pathway, pathways: Mapping[str, Pathway], scores: Sequence[str]) -> str | None:
    """Which of a cohort's `scores` a `moved` lock was made for, or None if the cohort lacks it.

    It is the `score` beside the same lock in another pathway, or else the lock's own. A lone other score will do if
    the lock's was given no name.
    """
    assert moved.locked
    others = [score for score in scores if score != (moved.score or moved.locked.score)]
    unmoved = [pathway for pathway in pathways.values() if pathway.as_locked == moved.locked]
    names = [*(pathway.score for pathway in unmoved), moved.locked.score]
    if named := next((name for name in names if name in scores), None):
        return named if named in others else None
    return others[0] if moved.score and len(others) == 1 and moved.locked.score == UNNAMED_SCORE else None
