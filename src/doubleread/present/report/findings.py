"""The answers that a report opens with: the brief's sentence for each, its risk, and a link to its evidence."""

from dataclasses import dataclass

from doubleread.facts import Fact
from doubleread.present.blocks import anchor, words
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.live import status
from doubleread.present.names import STRATEGIES, pathway_name, score_name
from doubleread.present.report.choice import advised_on, question_words
from doubleread.results.loaded import CohortResults
from doubleread.words.numbers import listed


@dataclass(frozen=True)
class Finding:
    """`evidence` is the id of the part of the page that supports it, and `name` is what that calls the choice."""

    question: str
    headline: str
    evidence: str = ""
    risk: str = ""
    name: str = ""


def readers_who_stand_out(results: CohortResults) -> str:
    rows = results.as_audit().tables["funnel_summary"].set_index("metric")
    marked = rows["marked_low"] + rows["marked_high"]
    counts = {"on_recalls": marked.get("recall_rate", 0), "on_cancers": marked.get("detection_rate", 0)}
    return words(Fact("report_readers_stand_out", readers=rows["readers"].max(), **counts))


def areas(results: CohortResults) -> str:
    rows = results.tables["ai_reader"].query("metric == 'auc'")
    by_score = [
        f"{row.value:.3f} ({row.low:.3f} to {row.high:.3f}) for {score_name(str(row.name))}"
        for row in rows.itertuples()
    ]
    return f"The area under the ROC curve is {listed(by_score)}."


def side_findings(results: CohortResults) -> list[Finding]:
    """Those that are no advice."""
    found = []
    if results.has("ai_reader"):
        found.append(Finding("How good is the AI alone?", areas(results), anchor(results.info.name, "scores")))
    if results.has("single_funnel_summary"):
        found.append(Finding("Does any reader stand out?", readers_who_stand_out(results)))
    return found


def _advice(answers: Answers, question: str) -> Finding:
    asked, place = question_words(answers, question), anchor(answers.results.info.name, question)
    if question == "switch":
        return Finding(asked, words(answers.rows[question].reason[0]), place)
    headline = words(answers.headline(question))
    if not (option := answers.chosen(question)):
        return Finding(asked, headline, place)
    risk = [option.risk(beside_today=True)]
    if question == "pairing":  # the gain that decided it, and whether it is only an illustration
        headline = words(*answers.facts(question, "change_pairs"))
        risk += answers.facts(question, "readers.made_up")
        return Finding(asked, headline, place, words(*risk), STRATEGIES[option.name])
    if question == answers.lead:
        headline = words(Fact("brief_after_a_trial", what=answers.headline(question)))
    return Finding(asked, headline, place, words(*risk), pathway_name(option.name))


def findings(answers: Answers) -> list[Finding]:
    results, found = answers.results, [_advice(answers, question) for question in advised_on(answers)]
    if "alarms" in results.tables:
        place = anchor(results.info.name, "monitoring")
        found.insert(0, Finding("Is the live pathway working as expected?", status(results), place))
    return [*found, *side_findings(results)]
