"""results/share/brief-<cohort>.html, from results that have been through `disclosure.shareable`."""

import shlex
from collections.abc import Iterator
from typing import Any

from doubleread.facts import Fact
from doubleread.present.blocks import anchor
from doubleread.present.brief import caveats
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.layout import Brief, LadderPicture, Statement, ladder_picture
from doubleread.present.brief.live import live_brief, on_switch, switch_step
from doubleread.present.brief.year import Year
from doubleread.present.footnotes import title
from doubleread.results.loaded import CohortResults

# Added to the labels where the figures are not those of the first answer on the page.
_OF_ANOTHER_QUESTION: dict[str | None, str] = {"capacity": " if reading time is cut", "pairing": " with the new pairs"}


def _on_ai(answers: Answers) -> Statement:
    headline, detail = answers.headline(answers.lead), []
    if option := answers.chosen(answers.lead):
        headline, detail = Fact("brief_after_a_trial", what=headline), [answers.how_it_works(option.name)]
        if rivals := answers.facts(answers.lead, "rival"):
            detail.append(Fact("brief_vendors", vendors=len(rivals) + 1))
    elif too_few := answers.facts(answers.lead, "too_few"):
        detail = [Fact("brief_too_few", **too_few[0].fields)]
    return Statement("The advice" if answers.lead in answers.rows else "An AI", headline, detail)


def _on_capacity(answers: Answers, capacity: float, main: Year | None) -> Statement:
    option, detail = answers.chosen("capacity"), []
    if option and option != main:
        (cost,) = answers.facts("capacity", "capacity_cost")
        detail += [Fact("brief_only_as_needed")] if cost.fields["for_capacity"] else []
        detail.append(option.risk())
    elif option:
        detail.append(answers.how_it_works(option.name))
    if option and isinstance(by_lot := answers.detail("capacity")["runner_up"], str):
        detail.append(Fact("brief_by_lot", lost=answers.year(by_lot).expected("cancers_lost"), per=answers.current.per))
    unsafe = answers.detail("capacity")["standing"] == "least harmful"
    return Statement(
        f"To manage with {capacity:.0%} of today's reading time", answers.headline("capacity"), detail, unsafe
    )


def _on_pairs(answers: Answers, main: Year | None) -> Statement:
    headline, label = answers.headline("pairing"), "Who reads with whom"
    if not (option := answers.chosen("pairing")):
        why = answers.rows["pairing"].reason[1:2] if "pairing" in answers.rows else []
        none_passes = answers.facts("pairing", "no_pairs_pass")
        return Statement(label, headline, [Fact("brief_no_better_pairs")] if none_passes else why)
    (change,) = answers.facts("pairing", "change_pairs")
    detail = [Fact("brief_pairs_rule", goal=change.fields["goal"], **change.fields["way"].fields)]
    if option != main:
        detail += [option.risk(), Fact("brief_pairs_apart")]
    command = f"doubleread pair --cohort {shlex.quote(answers.results.info.name)} READER READER ..."
    return Statement(label, headline, [*detail, Fact("brief_pairs_command")], command=command)


def _other_answer(answers: Answers) -> Iterator[Statement]:
    """What more the AI alone would give or, where that leads, what is left if a person must see every mammogram."""
    alone = answers.lead != "pathway"
    question = "pathway" if alone else "pathway_human_sees_all"
    if question in answers.rows and answers.rows[question].choice != answers.rows[answers.lead].choice:
        option = answers.chosen(question)
        label = "Only if the board lets the AI decide alone" if alone else "If a person must see every mammogram"
        yield Statement(label, answers.headline(question), [option.risk()] if option else [])


def _risk_of_waiting(answers: Answers) -> Fact:
    if weak := answers.facts(answers.lead, "ai_too_weak"):
        return Fact("brief_risk_weak_ai", **weak[0].fields)
    today = answers.current.today or answers.year("random", "pairing").today
    found = None if answers.results.info.enriched else today.get("cancers_found")
    return Fact("brief_risk_none", found=found, per=answers.current.per)


def _picture(answers: Answers, question: str | None) -> LadderPicture | None:
    """The ladder that is advised; or else, with the advised score, the first that the leading question allows."""
    results, main = answers.results, answers.chosen(question)
    if not results.has("ladder") or results.info.enriched or (main and not answers.score(main.name)):
        return None
    verdicts, steps = results.tables["verdicts"].set_index("name"), results.tables["ladder"]
    if (steps := steps[steps["name"].duplicated(keep=False)]).empty:  # a locked ladder has only its one step
        return None
    name = main.name if main else answers.detail(answers.lead)["runner_up"]
    fitted = answers.facts("capacity", "capacity_cost") if main == answers.chosen("capacity") else []
    same = next((cost.fields["ladder"] for cost in fitted), None) or name
    score = verdicts["score"].get(name)
    shown = max(steps["name"].unique(), key=lambda ladder: (ladder == same, verdicts["score"][ladder] == score))
    mark = "The option that fits" if question == "capacity" else "The advice" if main else ""
    steps = steps[steps["name"] == shown]
    is_a_curve = steps["cancers_lost"].count() > 1  # steps that harm a group may be withheld
    return ladder_picture(steps, main or answers.current, mark, shown == same) if is_a_curve else None


def brief_page(shared: CohortResults, settings: dict[str, Any]) -> str:
    """`settings` are the cohort's, as plain data with nothing that is unset."""
    evidence = f"report.html#{anchor(shared.info.name)}"
    if "alarms" in shared.tables:
        return live_brief(shared, evidence).as_html()
    costs, capacity = settings.get("costs", {}), settings["recommend"].get("capacity")
    answers = Answers(shared, costs.get("currency"))
    # The table, the risk and the money are those of the first question that has a choice.
    in_order = ("switch", answers.lead, "capacity", "pairing")
    question = next((question for question in in_order if answers.chosen(question)), None)
    main = answers.chosen(question)

    statements = {"switch": on_switch(answers)} if "switch" in answers.rows else {}
    if statements and main:
        statements["switch"].detail.append(Fact("brief_today_is_unaided"))
    if not statements or answers.chosen(answers.lead) not in (None, answers.chosen("switch")):
        statements[answers.lead] = _on_ai(answers)
    if "capacity" in answers.rows:
        statements["capacity"] = _on_capacity(answers, capacity, main)
    statements["pairing"] = _on_pairs(answers, main)
    first, whose = next(iter(statements)), _OF_ANOTHER_QUESTION.get(question, "")
    leading = [statements.pop(key) for key in dict.fromkeys([first, question or first])]
    if main or first != "switch":  # to keep an old version is not to keep today's reading, which adds no risk
        risk = main.risk(beside_today=True) if main else _risk_of_waiting(answers)
        leading.append(Statement(f"The main risk{whose}", risk, warning=True))
    if main and (money := main.money(fee=bool(costs.get("ai_per_year")))):
        leading.append(Statement(f"Money{whose}", money[0], money[1:]))

    steps = switch_step(answers)
    if not steps or question not in (None, "switch"):
        steps += caveats.next_step(answers, question)

    return Brief(
        title="How should mammograms be read?",
        about=Fact("brief_about", name=title(shared), episodes=shared.size["episodes"], cancers=shared.size["cancers"]),
        synthetic=shared.info.synthetic,
        leading=leading,
        picture=_picture(answers, question),
        tables=[main.table(f"What would change{whose}")] if main else [],
        further=[*_other_answer(answers), *statements.values()],
        sections={
            "Is it safe for every group?": list(caveats.groups(answers, question)),
            "The next step": steps,
            "What was assumed": list(caveats.assumed(answers, main, settings)),
        },
        evidence=evidence,
    ).as_html()
