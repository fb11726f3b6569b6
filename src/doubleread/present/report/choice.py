"""Each answer with the rule and the numbers that decided it."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Points, anchor, words
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.caveats import next_step
from doubleread.present.names import STRATEGIES, is_for_capacity, pathway_name
from doubleread.results import labels
from doubleread.results.estimates import Verdict
from doubleread.rule import SPENT
from doubleread.words.numbers import signed

_ON_A_LOSS = (Verdict.UNSAFE, Verdict.NOT_SHOWN_SAFE, Verdict.HARMS_A_GROUP)
_ON_GROUPS = ("vetoed", "held_down", "groups_checked")
_ON_A_TRIAL = ("brief_trial", "brief_trial_of_the_gain")
# These have a point of their own here, or repeat what a table of the page has.
_SAID_OTHERWISE = (
    *("use_pathway", "route_shares", "effects", "assumptions", "candidates", "more_with_ai_alone", "least_harmful"),
    *("keep_pathway", "keep_pairs", "pair_figures", "strategies_tried", "fits_capacity"),
)


def question_words(answers: Answers, question: str) -> str:
    """The answer that does not lead is on offer, and no advice."""
    for fact in answers.facts(question, "fits_capacity", "nothing_safe_fits", "nothing_fits"):
        return f"If there is time for only {fact.fields['capacity']:.0%} of today's reading, what fits?"
    if question == "pathway" != answers.lead:
        return "Only if the board lets the AI decide alone: what would that give in all?"
    if question == "pathway_human_sees_all" != answers.lead:
        return "If a person must see every mammogram, what is left?"
    return labels.QUESTIONS[question]


def change(option: Mapping[str, Any], gain: str, interval: bool = True) -> str:
    """An option's change in cancers found, false recalls or reads, in percent of today's, with its one interval."""
    if pd.isna(option[gain]):
        return ""
    factor, digits = (100, 2) if gain == "cancers" else (-100, 1)
    low, high = (signed(end, digits) for end in sorted(factor * option[f"{gain}_{end}"] for end in ("low", "high")))
    estimate = f"{signed(factor * option[gain], digits)}%"
    return f"{estimate} ({low} to {high})" if interval else estimate


def decided_by(option: Mapping[str, Any]) -> Fact:
    """From a row of verdicts that has a `measure`."""
    measure, value, limit = option["measure"], option["value"], option["limit"]
    return Fact(
        "report_decided_by",
        measure=measure,
        value=None if pd.isna(value) else Fact("report_gain", gain=value, measure=measure, named=True),
        limit=Fact("report_gain", gain=limit, measure=measure, named=False) if limit else None,
        on_a_loss=limit < 0 or option["verdict"] in _ON_A_LOSS,
        under_the_margin=measure == "cancers" and option["verdict"] == Verdict.NOT_SHOWN_SAFE,
    )


def _safe(option: pd.Series) -> Fact:
    return Fact(
        "report_safe",
        safe=bool(option["safe"]),
        unsafe=option["cancers"] < -option["cancer_margin"] or option["spared"] < -option["recall_margin"],
        cautious=option["imputed_share"] > 0 or option["cancers_gained"] > 0,
        cancers=change(option, "cancers"),
        recalls=change(option, "spared"),
        margin=option["cancer_margin"],
        acceptable=SPENT * option["cancer_margin"],
        recall_margin=option["recall_margin"],
    )


def _earned(option: pd.Series, steps: pd.DataFrame) -> Fact:
    shuffled = [
        Fact("report_gain", gain=-option[measure], measure=measure, named=True)
        for measure in ("cancers_by_ai", "spared_by_ai")
        if option[f"{measure}_low"] > 0
    ]
    return Fact("report_earned", shuffled=shuffled, halfway=len(steps) == 1 and steps["share"].item() < 0.5)


def _where_it_stops(steps: pd.DataFrame) -> Fact:
    """Why a ladder goes no higher than its chosen step."""
    chosen, *higher = steps[steps["chosen"].cummax()].itertuples()
    why, lost, limit = "top", None, None
    for step in higher[:1]:
        if step.cancers_lost > step.acceptable:
            why, lost, limit = "lost", step.cancers_lost, step.acceptable
        elif step.cancers_lost_high > step.margin:
            why, lost, limit = "worst", step.cancers_lost_high, step.margin
        else:
            why = "group" if step.vetoed else "other"
    return Fact("report_ladder_stops", share=chosen.share, why=why, lost=lost, limit=limit)


def _preferred(answers: Answers, question: str, options: pd.DataFrame) -> Fact:
    human, runner_up = question == "pathway_human_sees_all", answers.detail(question)["runner_up"]
    passing = options[options["verdict"].isin([Verdict.RECOMMENDED, Verdict.PASSES, Verdict.WEAKER])]
    rivals = [name for name, seen in passing["human_sees_all"].items() if seen or not human]
    return Fact(
        "report_preferred",
        human=human,
        passing=sum(not is_for_capacity(name) or (name == answers.rows[question].choice) for name in rivals),
        vendors=answers.several_vendors,
        name=runner_up if isinstance(runner_up, str) else None,
    )


def _of_a_choice(answers: Answers, question: str, options: pd.DataFrame) -> Iterator[tuple[str, str]]:
    name, tables = answers.rows[question].choice, answers.results.tables
    option, steps = options.loc[name], tables["ladder"][tables["ladder"]["name"] == name]
    yield "What it is", words(*answers.facts(question, "route_shares"))
    weighted = "weighted_episodes" in answers.results.size  # then its counts are not those of Table 1
    effects = (Fact("report_effects", weighted=weighted, **fact.fields) for fact in answers.facts(question, "effects"))
    yield "What it would have done", words(*effects)
    yield "Safe?", words(_safe(option))
    if question != "capacity":
        yield "Worthwhile?", words(Fact("report_worthwhile", decided_by=decided_by(option)))
        if pd.notna(option["cancers_by_ai"]):
            yield "Owed to the AI?", words(_earned(option, steps))
        if len(steps) > 1:
            yield "Why this step", words(_where_it_stops(steps))
        if "switch" not in answers.rows:
            yield "Why this pathway", words(_preferred(answers, question, options))
    on_groups = _ON_GROUPS if option["safe"] else ("vetoed",)  # what is unsafe for all is safe for no group
    for label, kinds in (("Groups", on_groups), ("Assumptions", ("assumptions",))):
        text, as_the_lead = (words(*answers.facts(asked, *kinds)) for asked in (question, answers.lead))
        yield label, text if question == answers.lead or text != as_the_lead else ""
    if question == answers.lead:
        yield "Next step", words(*(fact for fact in next_step(answers, question) if fact.kind in _ON_A_TRIAL))


def _rest(answers: Answers, question: str, *said: str) -> str:
    if "switch" in answers.rows:  # its answer compares the scores
        said += ("rival",)
    return words(*(fact for fact in answers.rows[question].reason if fact.kind not in (*_SAID_OTHERWISE, *said)))


def pathway_choice(answers: Answers, question: str, options: pd.DataFrame) -> Points:
    name, leads = answers.rows[question].choice, question == answers.lead
    if name == "current":
        headline, points = words(answers.headline(question)), [("Why", _rest(answers, question))]
    else:
        headline = f"{options['outcome'][name]}: {pathway_name(name)}"
        points, rest = list(_of_a_choice(answers, question, options)), _rest(answers, question, *_ON_GROUPS)
        points.insert(0 if question == "capacity" else len(points), ("Why" if question == "capacity" else "Also", rest))
    place = anchor(answers.results.info.name, question)
    return Points(question_words(answers, question), [point for point in points if point[1]], headline, place, leads)


def pairing_choice(answers: Answers, settings: Mapping[str, Any]) -> Points:
    name, size = answers.rows["pairing"].choice, settings["recommend"]["worthwhile"]["pairing"]
    headline = "No change of pairs is advised." if name == "random" else f"Advised: {STRATEGIES[name]}"
    rule = Fact("report_pairs_rule", on_cancers=settings["pairing"]["goal"] == "most_cancers", size=size)
    points = [("Why", _rest(answers, "pairing")), ("The rule", words(rule))]
    return Points("", points, headline, anchor(answers.results.info.name, "pairing"), leads=True)


def switch_choice(answers: Answers) -> Points:
    """The first fact of its reason is the answer."""
    first, *rest = answers.rows["switch"].reason
    points = [("Why", words(*rest))] if rest else []
    return Points(labels.QUESTIONS["switch"], points, words(first), anchor(answers.results.info.name, "switch"))


def advised_on(answers: Answers) -> list[str]:
    """The questions that the report answers, in order. What is live needs no advice to bring it in.

    A question on pathways whose answer is the leading one's is not asked apart.
    """
    if "alarms" in answers.results.tables:
        return ["switch"] if "switch" in answers.rows else []
    other = "pathway" if answers.lead != "pathway" else "pathway_human_sees_all"
    alike = other in answers.rows and answers.rows[other].choice == answers.rows[answers.lead].choice
    return [question for question in answers.rows if question != other or not alike]
