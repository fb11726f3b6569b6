"""For whom the advice was checked, the next step, and what it assumes, for a reader who knows no statistics."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.year import Year
from doubleread.results.loaded import imputed_shares
from doubleread.rule import SPENT

_POWER = 0.8


def groups(answers: Answers, question: str | None) -> Iterator[Fact]:
    """For the option that answers this `question`, or where there is none, for what stood in the way."""
    if question == "pairing":
        yield Fact("brief_pairs_unchecked")
    only_ai_alone = answers.chosen("pathway") and not answers.chosen(answers.lead)
    only_the_switch = "switch" in answers.rows and question != answers.lead
    asked = "switch" if only_the_switch else "pathway" if only_ai_alone else answers.lead
    asked = question if question == "capacity" else asked
    chosen = answers.rows[asked].choice if asked in answers.rows else None
    for fact in answers.facts(asked, "groups_checked"):
        safe = answers.detail(asked)["standing"] == "recommended"
        yield Fact("brief_groups_checked", **fact.fields) if safe else Fact("brief_no_group_is_safe")
    for fact in answers.facts(asked, "vetoed", "held_down")[:2]:
        whose = "none" if chosen == "current" else "advice" if fact.fields["name"] == chosen else "other"
        harms = [Fact("group_harm", for_the_board=True, **harm.fields) for harm in fact.fields["harms"]]
        yield Fact("brief_veto", whose=whose, held_down=fact.kind == "held_down", harms=harms, more=fact.fields["more"])


def _trial(answers: Answers, name: str) -> Iterator[Fact]:
    """The design that needs the fewest women, which is the one to run."""
    trials = answers.results.tables["trial"]
    sized = trials[(trials["name"] == name) & (trials["power"] == _POWER)].dropna(subset="women")
    for row in sized.sort_values("women")[:1].itertuples():
        months = None if pd.isna(row.months) else row.months
        yield Fact("brief_trial", paired=row.design == "paired", women=row.women, months=months, power=_POWER)


def next_step(answers: Answers, question: str | None) -> Iterator[Fact]:
    results, option = answers.results, answers.chosen(question)
    locked = set(results.tables["locked"]["name"]) if results.has("locked") else set()
    if option and question != "pairing":
        if answers.detail(str(question))["standing"] == "least harmful":
            yield Fact("brief_find_hours")
        else:
            yield Fact("brief_lock", locked=option.name in locked, with_ai=bool(answers.score(option.name)))
            yield from _trial(answers, option.name) if option.can_lose_cancers else [Fact("brief_trial_of_the_gain")]
    elif answers.lead in answers.rows and not answers.chosen("pathway"):
        quicker = bool(answers.facts(answers.lead, "quicker_ways"))
        yield Fact("brief_what_would_help", standing=answers.detail(answers.lead)["standing"], quicker=quicker)
        if answers.facts(answers.lead, "unearned"):
            yield Fact("brief_unearned")
    elif answers.lead in answers.rows:
        yield Fact("brief_decide_on_ai_alone")
    else:
        yield Fact("brief_get_scores")
    if answers.chosen("pairing"):
        yield Fact("brief_try_pairs")


def _of_a_pathway(answers: Answers, option: Year) -> Iterator[Fact]:
    results = answers.results
    verdict = results.tables["verdicts"].set_index("name").loc[option.name]
    yield Fact("brief_assumes_readers")
    if option.expected("cancers_gained") > 0:
        yield Fact("brief_assumes_found", share=verdict["found_share"], cautious=verdict["cautious_share"])
    for what, share in imputed_shares(results).loc[option.name].items():
        if share > 0:
            yield Fact("brief_assumes_opinions", extra_read=what == "extra_read", share=share)
    for trial in answers.facts(answers.lead, "like_a_trial") if option == answers.chosen(answers.lead) else ():
        yield Fact("brief_like_a_trial", **trial.fields)


def assumed(answers: Answers, main: Year | None, settings: dict[str, Any]) -> Iterator[Fact]:
    info, costs, minutes = answers.results.info, settings.get("costs"), settings.get("minutes")
    if answers.lead in answers.rows and not info.enriched:
        detail = answers.detail(answers.lead)
        if main and main.analysis == "pathways":  # a ladder has the margins of all the episodes
            detail = answers.results.tables["evidence"].set_index("name").loc[main.name]
        yield Fact("brief_safe_means", cancers=detail["cancer_margin"], recalls=detail["recall_margin"], spent=SPENT)
    if "switch" in answers.rows and not info.enriched:
        yield Fact("brief_switch_safe_means")
    if main and main.analysis == "pathways":
        yield from _of_a_pathway(answers, main)
    if answers.chosen("pairing"):
        yield Fact("brief_assumes_pairs")
    if info.extra_read:
        yield Fact("brief_today_lacks_extra_read")
    if not info.follow_up:
        yield Fact("brief_no_follow_up")
    if answers.rows and not info.enriched:
        yield answers.current.basis
    if main and costs:
        score = answers.score(main.name) if main.analysis == "pathways" else None
        prices = {key: costs.get(key) if score else None for key in ("ai_read", "ai_per_year")}
        prices = {key: price.get(score) if isinstance(price, dict) else price for key, price in prices.items()}
        yield Fact("brief_unit_costs", **{"currency": ""} | costs | prices)
    if main and minutes:
        yield Fact("brief_minutes", **minutes)
