"""The answer to one question on pathways."""

from dataclasses import dataclass, field

from doubleread.facts import Fact
from doubleread.results.estimates import Evidence, Option
from doubleread.rule import Judgement


@dataclass(frozen=True)
class Answer:
    """The `choice` for one question, or None to keep the current pathway, with the facts of its `reason`.

    The `judgement` is the final one on that choice. Where there is no choice, the `runner_up` is the pathway that came
    nearest. The options that are `held_back` pass the rule with a weaker score than another. The scores were `compared`
    where those pathways operate.
    """

    standing: str
    reason: list[Fact]
    choice: Option | None = None
    judgement: Judgement | None = None
    runner_up: Option | None = None
    cancers_needed: int | None = None
    compared: list[Option] = field(default_factory=list)
    held_back: list[Option] = field(default_factory=list)


def evidence_of(option: Option) -> Evidence:
    assert option.evidence
    return option.evidence


def at_worst(option: Option) -> Fact:
    """An option's changes under the least favourable assumptions, as shares of today's."""
    evidence = evidence_of(option)
    assert evidence.reads_saved
    return Fact(
        "at_worst", cancers=evidence.cancers, recalls=evidence.spared.times(-1), reads=-evidence.reads_saved.value
    )
