"""Answer whether to switch from the score that a lock was made for to the one that it was moved to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from doubleread.advice.answer import Answer
from doubleread.advice.groups import checks_fact, veto_fact
from doubleread.advice.shortfall import roughly, times_for_margins
from doubleread.facts import Fact, Name
from doubleread.results.estimates import Estimates, Evidence, Option, Switch, Today, Verdict
from doubleread.results.tables import table_of
from doubleread.rule import Judgement, Rule


@dataclass(frozen=True)
class Decision:
    """The `rule`, applied to one `switch` and to the `option` that it would lead to."""

    switch: Switch
    option: Option
    rule: Rule
    group_rule: Rule  # for the episodes that the option itself was judged on

    @property
    def tests(self) -> dict[str, tuple[Rule, Evidence]]:
        """By what the new score is compared with."""
        against_old, against_today = self.rule.for_a_switch()
        return {"old": (against_old, self.switch.against_old), "today": (against_today, self.switch.against_today)}

    @property
    def losses(self) -> list[tuple[str, str]]:
        """Each comparison and measure whose estimate fails, and which shows a loss that is surely not acceptable."""
        return [
            (against, measure)
            for against, (rule, evidence) in self.tests.items()
            for measure, acceptable in self.rule.acceptable.items()
            if getattr(evidence, measure).value < -rule.acceptable[measure]
            and getattr(evidence, measure).high < -acceptable
        ]

    @property
    def standing(self) -> str:
        if self.option.obstacle:
            return "no verdict"
        if self.losses:
            return "unsafe"
        if self.group_rule.vetoes_of(self.option):
            return "harms a group"
        passed = all(rule.judge(evidence).verdict == Verdict.PASSES for rule, evidence in self.tests.values())
        return "recommended" if passed else "too few"

    @property
    def judgement(self) -> Judgement:
        """On an advised switch. That needs no gain, so an option that fails alone passes by the test against today."""
        alone, (rule, evidence) = self.group_rule.verdict_on(self.option), self.tests["today"]
        return (alone if alone.verdict == Verdict.PASSES else rule.judge(evidence))._replace(
            verdict=Verdict.RECOMMENDED
        )

    @property
    def losing_score(self) -> str | None:
        """The score that no other answer may then choose."""
        return self.switch.old_score if self.standing == "recommended" else self.option.score

    @property
    def old_fails(self) -> bool:
        """Whether the lock is unsafe with its old score too, overall or for a group."""
        _, against_today = self.rule.for_a_switch()
        unsafe = against_today.judge(self.switch.old_against_today).verdict == Verdict.UNSAFE
        return unsafe or bool(self.rule.vetoes(self.switch.old_groups))

    @property
    def cancers_needed(self) -> int | None:
        """If the data are too few and the estimates pass: as many as would show that."""
        if self.standing != "too few" or not all(rule.promising(evidence) for rule, evidence in self.tests.values()):
            return None
        times = max(times_for_margins(evidence, rule, self.switch.level) for rule, evidence in self.tests.values())
        return roughly(max(times, 1.2) * self.switch.cancers)

    @property
    def headline(self) -> Fact:
        against, measure = next(iter(self.losses), (None, None))
        return Fact(
            "switch",
            standing=self.standing,
            name=self.option.name,
            old=Name(self.switch.old_score),
            new=Name(self.option.score),
            against=against,
            measure=measure,
            obstacle=self.option.obstacle and self.option.obstacle.value,
            needed=self.cancers_needed,
        )

    def reasons(self, estimates: Estimates) -> Iterator[Fact]:
        switch, today = self.switch, self.switch.today
        if self.option.obstacle:
            return
        if self.group_rule.vetoes_of(self.option):
            yield veto_fact(self.option, self.group_rule)
        assert switch.against_old.reads_saved
        yield Fact(
            "switch_figures",
            today=today._asdict(),
            cancers=switch.against_old.cancers.times(today.found),
            recalls=switch.against_old.spared.times(-today.false_recalls),
            reads=-switch.against_old.reads_saved.value,
            acceptable=self.rule.acceptable["cancers"] * today.found,
        )
        yield Fact(
            "switch_against_today",
            cancers=switch.against_today.cancers.times(today.found),
            recalls=switch.against_today.spared.times(-today.false_recalls),
            cancer_margin=self.rule.margins["cancers"] * today.found,
            recall_margin=self.rule.margins["spared"] * today.false_recalls,
        )
        if self.old_fails:
            yield Fact("old_score_unsafe", old=Name(switch.old_score), switching=self.standing == "recommended")
        if self.standing == "recommended":
            yield checks_fact(self.option, self.group_rule, estimates)
        if switch.reused:
            yield Fact("switch_reused")


def decisions_on(estimates: Estimates, rule_of: Callable[[Today], Rule]) -> list[Decision]:
    """One for each moved lock that has its old score beside it, the best first."""
    options = {option.name: option for option in estimates.options}
    decisions = [
        Decision(switch, options[switch.name], rule_of(switch.today), rule_of(options[switch.name].today))
        for switch in estimates.switches
    ]
    return sorted(
        decisions, key=lambda decision: (decision.standing != "recommended", -decision.switch.against_old.cancers.value)
    )


def switch_answer(decisions: list[Decision], estimates: Estimates) -> Answer:
    """To keep the old score is to keep the `current` pathway."""
    best, *others = decisions
    reason = [best.headline, *best.reasons(estimates)]
    reason += [Fact("other_switch", name=other.option.name, standing=other.standing) for other in others]
    if best.standing == "recommended":
        return Answer(best.standing, reason, best.option, best.judgement)
    return Answer(best.standing, reason, runner_up=best.option, cancers_needed=best.cancers_needed)


def band_changes_table(estimates: Estimates) -> pd.DataFrame:
    return table_of("band_changes", ((switch.name, *row) for switch in estimates.switches for row in switch.bands))
