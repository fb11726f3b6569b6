"""The sections of the config that steer the analyses, with their defaults.

`make docs` writes the defaults and descriptions into docs/config.md. The shipped pathways are in config/config.yaml.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from doubleread.config import limits
from doubleread.config.base import Section, Share, first_if
from doubleread.config.pathway import Pathway

Money = Annotated[float, Field(ge=0)]
Margin = Annotated[float, Field(ge=0, le=0.25)]


class ReaderModelSettings(Section):
    estimator: Literal["paper", "exact", "shrunk"] = Field(
        default="shrunk",
        description="Or `paper` (Gommers 2024), or `exact` (maximum likelihood): what the tables `readers` and "
        "`pairing` rest on. The advice always uses `shrunk`",
    )
    min_pair_cancers: int = Field(
        default=17, ge=0, description="`paper` leaves out pairs who read fewer cancers together"
    )
    draws: int = Field(
        default=400, ge=100, le=10_000, description="Posterior draws behind the readers' and pairs' intervals"
    )


class PairingSettings(Section):
    days: int = Field(default=365, ge=1, le=limits.SIMULATED_DAYS, description="Days in the simulated year")
    exams_per_day: int = Field(default=4000, ge=1, le=1_000_000, description="Examinations on a simulated day")
    batches_per_day: int = Field(default=32, ge=1, description="Batches that they are read in")
    readers_per_day: int = Field(
        default=16,
        ge=2,
        le=limits.READERS_PER_DAY,
        description="With fewer readers all read; of an odd number one sits out",
    )
    across_sites: bool = Field(
        default=False, description="Let the advice pair across [sites that keep their own readers](pairing.md#sites)"
    )
    goal: Literal["fewest_recalls", "fewest_false_positives", "most_cancers"] = Field(
        default="fewest_recalls",
        description="Of `optimal`: the fewest final false recalls, at no loss of cancers found. "
        "[On flags](pairing.md): `fewest_false_positives` or `most_cancers`",
    )
    tpr_weight: float | None = Field(
        default=None,
        ge=0,
        description="Lambda in FPR − lambda × TPR, on the goal's rates. Unset, it follows from the goal",
    )

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        if self.days * self.exams_per_day > limits.SIMULATED_EXAMS:
            raise ValueError(f"days × exams_per_day is over the limit of {limits.SIMULATED_EXAMS:,}. Lower one.")
        if self.batches_per_day > self.exams_per_day:
            raise ValueError("batches_per_day is more than exams_per_day. Lower it.")
        return self


# A price for each AI score by its name, or one for them all.
Price = Annotated[dict[str, Money] | Money, first_if(dict)]


class Costs(Section):
    read: Money
    arbitration: Money
    assessment: Money
    ai_read: Price | None = None
    ai_per_year: Price | None = None
    currency: Annotated[str, Field(min_length=1, max_length=12)] | None = None

    @property
    def vendors(self) -> list[str]:
        """The scores that have a price of their own."""
        return [name for price in (self.ai_read, self.ai_per_year) if isinstance(price, dict) for name in price]

    def ai_prices(self, score: str) -> tuple[float, float] | None:
        """For each episode, and for each year. None if neither is stated, or a list of vendors leaves this one out."""
        stated = self.ai_read, self.ai_per_year
        per_episode, yearly = (price.get(score) if isinstance(price, dict) else price for price in stated)
        left_out = self.vendors and score not in self.vendors and per_episode is None
        return None if left_out or (per_episode is None and yearly is None) else (per_episode or 0, yearly or 0)


class Minutes(Section):
    read: Money
    arbitration: Money


class Margins(Section):
    """The largest losses that still count as non-inferior."""

    sensitivity: Margin = Field(
        default=0.02,
        description="The largest loss that counts as non-inferior, in points of the share of cancers found. The "
        "margins' defaults are a starting point, not a clinical standard: agree yours before you look",
    )
    false_recalls: Share = Field(default=0.1, description="The largest rise in false recalls, as a share of today's")
    specificity: Margin | None = Field(
        default=None, description="In points, such as 0.005. It replaces `false_recalls`"
    )
    tpr: Margin = Field(default=0.01, description="For pairing, the largest loss in points of the share of cancers")
    fpr: Margin = Field(
        default=0.001, description="For pairing, the largest rise in points of the share of non-cancers"
    )

    def on_specificity(self, today: float) -> float:
        """The margin on false recalls as a difference of rates, in a programme whose specificity is `today`."""
        return self.false_recalls * (1 - today) if self.specificity is None else self.specificity


class Intervals(Section):
    bootstrap: int = Field(default=2000, ge=100, le=limits.BOOTSTRAP, description="Bootstrap replicates")
    level: float = Field(default=0.95, ge=0.5, lt=1, description="The level of every interval")


class Inference(Intervals):
    margins: Margins = Field(default_factory=Margins)


class Tuning(Section):
    device_min_episodes: int = Field(
        default=1000, ge=1, description="A device with fewer cancer-free development episodes uses the pooled threshold"
    )
    reader_prior_cancers: float = Field(
        default=50.0,
        ge=0,
        description="A reader with this many development cancers moves half-way to their own threshold",
    )


class Detection(Section):
    found_share: Share = Field(
        default=0.5, description="The share of newly flagged interval and next-round cancers that assessment would find"
    )
    cautious_share: Share = Field(default=0.3, description="A gain in cancers must also hold at this share")


class Worthwhile(Section):
    """The least gains that justify a change, as shares of today's."""

    cancers: Share = Field(
        default=0.02,
        description="The least gain in cancers, as a share of today's, to [justify a change](recommendation.md)",
    )
    false_recalls: Share = Field(default=0.05, description="The least cut in false recalls, as a share of today's")
    reads: Share = Field(default=0.1, description="The least cut in reads, as a share of today's")
    pairing: Share = Field(default=0.01, description="The least cut in false recalls that justifies a change of pairs")


class Recommend(Section):
    worthwhile: Worthwhile = Field(default_factory=Worthwhile)
    ai_alone: bool = Field(
        default=False, description="Lead with the best pathway of all, even if the AI decides some episodes unseen"
    )
    capacity: Annotated[float, Field(gt=0, le=1)] | None = Field(
        default=None,
        description="The share of today's hours that there will be (of reads, without `minutes`). Set, it is "
        "[answered too](recommendation.md#too-few-hours)",
    )


class Interaction(Section):
    p: list[Share] = Field(
        default=[tenths / 10 for tenths in range(11)],
        max_length=101,
        description="The chances that a reader gives way to the AI",
    )
    threshold: float | None = Field(
        default=None,
        description="The score above which the AI advises recall. Unset, it has the mean reader's specificity",
    )


class PathwaySettings(Section):
    """The sections that the pathway analysis depends on."""

    seed: int = Field(
        default=1,
        ge=0,
        description="With the names of the cohort and the step, it fixes every random stream. numpy 2.2, 2.4 and 2.5 "
        "draw the same numbers, but rounding can differ between machines",
    )
    pathways: dict[str, Pathway] = Field(max_length=limits.PATHWAYS, description="See [pathways.md](pathways.md)")
    costs: Costs | None = Field(
        default=None,
        description="`read`, `arbitration` and `assessment`; and `currency`, `ai_read` and `ai_per_year`: see "
        "[the brief](brief.md#a-year-at-this-programme)",
    )
    minutes: Minutes | None = Field(
        default=None, description="For a `read` and an `arbitration`. Unset, no hours are shown"
    )
    inference: Inference = Field(default_factory=Inference)
    tuning: Tuning = Field(default_factory=Tuning)
    detection: Detection = Field(default_factory=Detection)
    interaction: Interaction = Field(default_factory=Interaction)
    recommend: Recommend = Field(default_factory=Recommend)

    @property
    def judged_on_all(self) -> bool:
        """With a lock or a ladder, no episodes are set aside unless another pathway needs them to choose thresholds."""
        pathways = self.pathways.values()
        return any(way.locked or way.ladder for way in pathways) and not any(way.uses_development for way in pathways)

    @model_validator(mode="after")
    def _usable_names(self) -> Self:
        for name in self.pathways:
            if (
                name in ("", "current", "common", "single_with_ai")
                or set(name) & set("/@")
                or name.endswith("_for_capacity")
            ):
                raise ValueError(f'pathways: rename "{name}", which is reserved or holds "/" or "@".')
        return self


class Settings(PathwaySettings):
    """Everything that may be set at the top of a config, and again inside a cohort."""

    reader_model: ReaderModelSettings = Field(default_factory=ReaderModelSettings)
    pairing: PairingSettings = Field(default_factory=PairingSettings)
    min_count: int = Field(
        default=10,
        ge=0,
        description="The smallest subgroup count that [may be shared](results.md#what-may-be-shared); 0 turns that off",
    )
    episodes_per_year: float | None = Field(
        default=None, ge=1, description="The size of a year in the brief. Unset, it comes from the dates"
    )
