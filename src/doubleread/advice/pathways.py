"""Answer the questions on where an AI should go, each with one pathway or with `current`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from doubleread.advice.answer import Answer, at_worst, evidence_of
from doubleread.advice.capacity import capacity_answer
from doubleread.advice.groups import checks_fact, group_rows, held_down, veto_fact
from doubleread.advice.shortfall import shortfall
from doubleread.advice.switch import Decision, decisions_on, switch_answer
from doubleread.config.settings import Margins, Recommend
from doubleread.facts import Fact, Name
from doubleread.results.estimates import Estimates, Option, Rival, Step, Today, Verdict
from doubleread.results.tables import Row, Tables, table_of
from doubleread.rule import Judgement, Rule

# Each question, and whether a human must see every episode.
QUESTIONS = {"pathway": False, "pathway_human_sees_all": True}
# A pathway with one of these obstacles was tried in earnest, and got no thresholds.
_UNTUNED = (Verdict.NO_DEVELOPMENT, Verdict.LITTLE_DEVELOPMENT, Verdict.NO_POINT)


def preference(option: Option) -> tuple[bool, float, float]:
    """A shown gain in cancers comes first, then the most reads saved, then the fewest false recalls."""
    evidence = evidence_of(option)
    assert evidence.reads_saved
    return evidence.cancers.low > 0, round(evidence.reads_saved.value, 9), evidence.spared.value


def _is_weaker(rival: Rival) -> bool:
    """At timid thresholds no score loses many cancers, so those alone would let a weak one pass for an equal."""
    return rival.cancers.low > 0 or rival.outranked


def _vendor_facts(chosen: Option, passed: list[Option]) -> Iterator[Fact]:
    for rival in chosen.rivals:
        yield Fact("rival", leader=Name(chosen.leader), **rival._asdict() | {"score": Name(rival.score)})
    if chosen.rivals and not any(option.score == chosen.leader for option in passed):
        yield Fact("leader_fails", leader=Name(chosen.leader))


@dataclass(frozen=True)
class Adviser:
    """Applies the rule to one cohort's `estimates`."""

    estimates: Estimates
    margins: Margins
    settings: Recommend

    def rule(self, today: Today) -> Rule:
        return Rule.for_pathways(today, self.margins, self.settings.worthwhile)

    @cached_property
    def judgements(self) -> dict[str, Judgement]:
        def judgement(option: Option) -> Judgement:
            rule = self.rule(option.today)
            if option.for_capacity:  # any saving is worthwhile that makes the work fit the hours
                rule = replace(rule, worthwhile={**rule.worthwhile, "reads_saved": 0})
            return rule.verdict_on(option)

        return {option.name: judgement(option) for option in self.estimates.options}

    @cached_property
    def switches(self) -> list[Decision]:
        return decisions_on(self.estimates, self.rule)

    @cached_property
    def open_to_choice(self) -> list[Option]:
        """The options, less those with a score that has lost a switch, so that no two answers disagree."""
        losing = {decision.losing_score for decision in self.switches}
        return [option for option in self.estimates.options if option.score not in losing]

    def _with(self, verdict: Verdict, options: list[Option]) -> list[Option]:
        """The options with this verdict, the preferred one first."""
        found = [option for option in options if self.judgements[option.name].verdict == verdict]
        return sorted(found, key=preference, reverse=True)

    def _group_facts(self, tried: list[Option]) -> Iterator[Fact]:
        """The best of the pathways that a group has vetoed, and each ladder that one has held down."""
        for vetoed in self._with(Verdict.HARMS_A_GROUP, tried)[:1]:
            yield veto_fact(vetoed, self.rule(vetoed.today))
        for option in tried:
            yield from held_down(option, self.rule(option.today))

    def _held_too_low(self, option: Option) -> bool:
        """Whether a ladder that fails would have passed, had no group held it down."""
        rule = self.rule(option.today)
        return (
            bool(option.steps)
            and rule.judge(option.steps[rule.highest_safe_step(option.steps)].evidence).verdict == Verdict.PASSES
        )

    def _why_not(self, tried: list[Option], none: Fact) -> Answer:
        """`none` says that no pathway of the kind that was `tried` passes."""
        vetoed, in_the_way = self._with(Verdict.HARMS_A_GROUP, tried), list(self._group_facts(tried))
        if vetoed or (in_the_way and any(self._held_too_low(option) for option in tried)):
            return Answer(
                "harms a group", [Fact("keep_pathway"), none, *in_the_way], runner_up=next(iter(vetoed), None)
            )
        short = shortfall(self.estimates, tried, self.rule, self.margins.sensitivity)
        reason = [Fact("keep_pathway"), none, *short.reason]
        if (nearest := short.runner_up) and not nearest.steps:
            reason.append(Fact("nearest", name=nearest.name, at_worst=at_worst(nearest), searched=nearest.searched))
        if short.cancers_needed:
            reason.append(Fact("quicker_ways"))
        for unearned in self._with(Verdict.NOT_EARNED, tried)[:1]:
            reason.append(Fact("unearned", name=unearned.name, at_worst=at_worst(unearned)))
        judged = sorted((option for option in tried if option.evidence), key=preference, reverse=True)
        if judged and not nearest:
            nearest = max(judged, key=lambda option: self.rule(option.today).nearness(evidence_of(option)))
        return replace(short, reason=reason, runner_up=nearest, compared=[nearest] if nearest else [])

    def _untried(self, options: list[Option], human: bool) -> Answer:
        obstacles = {option.obstacle for option in options}
        if Verdict.REUSED in obstacles:
            return Answer("reused", [Fact("nothing_new")])
        return Answer(
            "untried", [Fact("keep_pathway"), Fact("untried", human=human, papers=Verdict.PAPERS in obstacles)]
        )

    def answer(self, human: bool) -> Answer:
        """The best of the pathways that pass. With `human`, only those in which a person sees every episode count."""
        if obstacle := self.estimates.obstacle:
            return Answer("enriched" if obstacle == Verdict.ENRICHED else "shifted", [Fact("keep_pathway")])
        options = [option for option in self.estimates.options if not option.for_capacity]
        options = [option for option in options if option.human_sees_all or not human]
        tried = [option for option in options if option.obstacle in (None, *_UNTUNED)]
        if not tried:
            return self._untried(options, human)
        every_pass, allowed = self._with(Verdict.PASSES, tried), [way for way in tried if way in self.open_to_choice]
        if not (passed := self._with(Verdict.PASSES, allowed)):
            if every_pass or any(
                switch.standing == "recommended" and switch.option in tried for switch in self.switches
            ):
                return Answer("see switch", [Fact("see_switch")])
            return self._why_not(tried, Fact("none_passes", human=human, score=None))

        # A stronger score gets bolder thresholds, which fail more often. That is no ground for buying a weaker one.
        best = passed[0]
        leading = [option for option in allowed if option.score == best.leader]
        weaker = {rival.score for rival in best.rivals if leading and _is_weaker(rival)}
        held_back = [option for option in passed if option.score in weaker]
        left = [option for option in passed if option.score not in weaker]
        if not left:
            answer = self._why_not(leading, Fact("none_passes", human=human, score=Name(best.leader)))
            names = {"name": best.name, "score": Name(best.score), "leader": Name(best.leader)}
            reason = [*answer.reason, Fact("held_back", at_worst=at_worst(best), **names)]
            return replace(answer, reason=reason, compared=[*answer.compared, best], held_back=held_back)

        chosen = next((option for option in left if option.score == best.leader), left[0])
        candidates = sum(
            not (option.obstacle or option.steps or option.for_capacity) for option in self.estimates.options
        )
        reason = [
            Fact("use_pathway", name=chosen.name),
            *chosen.facts,
            *self._group_facts(tried),
            checks_fact(chosen, self.rule(chosen.today), self.estimates),
            *_vendor_facts(chosen, every_pass),
            Fact("candidates", level=self.estimates.level, candidates=candidates, ladder=bool(chosen.steps)),
        ]
        runner_up = next((option for option in left if option is not chosen), None)
        judgement = self.judgements[chosen.name]._replace(verdict=Verdict.RECOMMENDED)
        return Answer("recommended", reason, chosen, judgement, runner_up, compared=[best, chosen], held_back=held_back)

    def verdict_rows(self, answers: list[Answer]) -> Iterator[Row]:
        """Each option's verdict, in the light of these `answers`."""
        weaker = [option.name for answer in answers for option in answer.held_back]
        final = self.judgements | {name: self.judgements[name]._replace(verdict=Verdict.WEAKER) for name in weaker}
        final |= {answer.choice.name: answer.judgement for answer in answers if answer.choice and answer.judgement}
        today = self.estimates.today
        margins = {
            "sensitivity_margin": self.margins.sensitivity,
            "specificity_margin": self.margins.on_specificity(1 - today.false_recalls / today.others),
            "confidence": self.estimates.level,
        }
        for option in self.estimates.options:
            yield {"name": option.name, "score": option.score} | final[option.name].columns | option.figures | margins

    def evidence_rows(self) -> Iterator[Row]:
        for option in self.estimates.options:
            if not option.obstacle:
                row = {"name": option.name, "human_sees_all": option.human_sees_all, "confidence": option.level}
                margins = self.rule(option.today).margins
                row |= {"cancer_margin": margins["cancers"], "recall_margin": margins["spared"]}
                yield row | evidence_of(option).columns | self.judgements[option.name]._asdict()


def step_row(name: str, step: Step, rule: Rule, vetoed: bool, chosen: bool) -> Row:
    """A row of the table `ladder`. Its `margin`, and the loss that is `acceptable`, are in cancers."""
    assert step.evidence.reads_saved
    judgement = rule.judge(step.evidence)
    return {
        "name": name,
        "share": step.share,
        "cancers": step.today.cancers,
        "cancers_lost": step.lost,
        "reads_saved": step.evidence.reads_saved.value,
        "passed": judgement.safe and not vetoed,
        "vetoed": vetoed,
        "verdict": (Verdict.HARMS_A_GROUP if vetoed and judgement.safe else judgement.verdict).value,
        "cancers_lost_high": -step.evidence.cancers.low * step.today.found,
        "margin": rule.margins["cancers"] * step.today.found,
        "acceptable": rule.acceptable["cancers"] * step.today.found,
        "chosen": chosen,
        "found": step.today.found,
        "episodes": step.today.cancers + step.today.others,
    }


def _ladder_rows(adviser: Adviser) -> Iterator[Row]:
    for option in (option for option in adviser.estimates.options if option.steps and not option.for_capacity):
        rule, passes = adviser.rule(option.today), adviser.judgements[option.name].verdict == Verdict.PASSES
        for place, (step, vetoed) in enumerate(zip(option.steps, rule.vetoed_steps(option.steps), strict=True)):
            row = step_row(option.name, step, rule, vetoed, passes and place == option.step)
            yield row | ({"verdict": option.obstacle.value} if option.obstacle else {})


def _vendor_rows(answers: list[Answer]) -> Iterator[tuple]:
    for option in {option.name: option for answer in answers for option in answer.compared}.values():
        for rival in option.rivals:
            yield option.name, option.leader, rival.score, "cancers_found", *rival.cancers
            yield option.name, option.leader, rival.score, "fp", *rival.false_recalls


def recommend_pathways(estimates: Estimates, margins: Margins, settings: Recommend) -> Tables:
    """The tables `pathway_choice`, `choices`, `verdicts`, `evidence`, `ladder`, `subgroup_cancers` and `vendors`."""
    adviser = Adviser(estimates, margins, settings)
    answers = {question: adviser.answer(human) for question, human in QUESTIONS.items()}
    alone, with_people = (answers[question].choice for question in QUESTIONS)
    if alone and alone is not with_people and not settings.ai_alone:
        more = Fact("more_with_ai_alone", name=alone.name, saved=evidence_of(alone).reads_saved, lost=alone.lost)
        answers["pathway_human_sees_all"].reason.append(more)
    if settings.capacity:
        candidates = replace(estimates, options=adviser.open_to_choice)
        answers["capacity"] = capacity_answer(candidates, adviser.judgements, adviser.rule, settings)
    if adviser.switches:
        answers["switch"] = switch_answer(adviser.switches, estimates)
    leading = "pathway" if settings.ai_alone else "pathway_human_sees_all"
    limits = adviser.rule(estimates.today).margins
    rows = [
        {
            "question": question,
            "choice": answer.choice.name if answer.choice else "current",
            "reason": [*answer.reason, *estimates.facts],
            "standing": answer.standing,
            "leads": question == leading,
            "runner_up": answer.runner_up and answer.runner_up.name,
            "cancer_margin": limits["cancers"],
            "recall_margin": limits["spared"],
            "cancers_needed": answer.cancers_needed,
        }
        for question, answer in answers.items()
    ]
    by_group = [
        row for option in estimates.options for row in group_rows(option, adviser.rule(option.today), estimates.level)
    ]
    return {
        "pathway_choice": table_of("pathway_choice", rows),
        "choices": table_of("choices", rows),
        "verdicts": table_of("verdicts", adviser.verdict_rows(list(answers.values()))),
        "evidence": table_of("evidence", adviser.evidence_rows()),
        "ladder": table_of("ladder", _ladder_rows(adviser)),
        "subgroup_cancers": table_of("subgroup_cancers", by_group),
        "vendors": table_of("vendors", _vendor_rows(list(answers.values()))),
    }


def review_list(changed: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """The `changed` cancers that radiologists review: those of each pathway that is chosen, locked or stated."""
    rows = changed[changed["stated"].astype(bool) | changed["pathway"].isin(choices["choice"])].drop(columns="stated")
    rows = rows.assign(episode=rows["episode"].astype(str).str.replace("\x1f", " / "))  # an id of several columns
    return rows.sort_values(["pathway", "change", "date", "episode"], ascending=[True, False, True, True])
