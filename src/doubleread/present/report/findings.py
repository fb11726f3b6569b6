"""The findings in plain sentences, made from the tables: which, by how much, how sure, and resting on what."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from doubleread.results import labels
from doubleread.results.loaded import CohortResults
from doubleread.results.wording import change, listed, sentences
from doubleread.stats.verdicts import BETTER


@dataclass(frozen=True)
class Finding:
    """The `headline` answers the question, and the `detail` starts with what matters most."""

    question: str
    headline: str
    detail: list[str]


def _by_metric(table: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    return {row["metric"]: row for _, row in table[table["name"] == name].iterrows()}


def _final_recalls(advice: dict[str, pd.Series], illustrative: bool) -> str:
    false, cancers = advice["final_false_recalls_per_100k"], advice["final_cancers_per_100k"]
    lead = "Fewer flags need not mean fewer recalls: " if false["difference_high"] > 0 else "After arbitration, "
    return (
        f"{lead}the projected change in final recalls per 100,000 is {change(false, 0, 1)} without cancer and "
        f"{change(cancers, 1, 1)} with cancer, if single and double flags are recalled as often as today"
        f"{' (illustrative here)' * illustrative}."
    )


def pairing_finding(results: CohortResults) -> Finding:
    verdicts, table = results.tables["pairing_verdicts"].set_index("name"), results.tables["pairing_advice"]
    better = [name for name in labels.STRATEGIES if verdicts["verdict"].get(name) == BETTER]
    name = "optimal" if "optimal" in better or not better else better[0]
    advice, judged = _by_metric(table, name), verdicts.loc[name]
    effect = f"false-positive rate {change(advice['fpr'], 2)} points, true-positive rate {change(advice['tpr'], 2)}"
    if better:
        headline = f"{labels.STRATEGIES[name]} pairing is better than random before arbitration: {effect}."
        if "final_false_recalls_per_100k" in advice and advice["final_false_recalls_per_100k"]["difference_low"] > 0:
            headline += " After arbitration, it is projected to recall more women without cancer"
            headline += " (on made-up arbitrations)." if "final_recall" in results.info.illustrative else "."
    else:
        headline = (
            f"No pairing is shown to be better than random. Optimal pairing: {effect}; verdict: {judged['verdict']}."
        )
    detail = [
        f"Per 100,000 examinations that is {change(advice['arbitrations_per_100k'], 0, 1)} arbitrations and "
        f"{change(advice['cancers_per_100k'], 1, 1)} cancers flagged by either reader."
    ]
    if "final_false_recalls_per_100k" in advice:
        detail.append(_final_recalls(advice, "final_recall" in results.info.illustrative))
    if name != "similar_fpr":
        similar = _by_metric(table, "similar_fpr")
        detail.append(
            f"Pairing on similar FPR, the rule of Gommers 2024, gives {change(similar['fpr'], 2)} and "
            f"{change(similar['tpr'], 2)} points: {verdicts.loc['similar_fpr', 'verdict']}."
        )
    notes = results.tables["advice_notes"]
    detail.append(
        f"The {judged['confidence']:.0%} intervals include the uncertainty in the readers. Verdicts accept a loss of "
        f"up to {100 * judged['tpr_margin']:g} in TPR and {100 * judged['fpr_margin']:g} in FPR, in points. "
        "They rest on a model in which two readers read independently."
    )
    return Finding("Who should read with whom?", headline, [*detail, *notes["note"][notes["name"] == "caution"]])


def arbiter_sentence(results: CohortResults, name: str) -> str:
    """What becomes of one pathway under the modelled arbiter, and under its own."""
    row, table = results.tables["verdicts"].set_index("name").loc[name], results.tables["arbiter"]
    modelled, own = (_by_metric(table, f"{name}/{arbiter}") for arbiter in ("modelled", row["arbiter"]))

    def accuracy(metrics: dict[str, pd.Series]) -> str:
        sensitivity, specificity = (change(metrics[name], 1) for name in ("sensitivity", "specificity"))
        return f"sensitivity by {sensitivity} points and specificity by {specificity}"

    return (
        f"{name} leaves {row['imputed_share']:.0%} of decisions to an arbiter who was never asked. Under the modelled "
        f"arbiter it changes {accuracy(modelled)}. Under {row['arbiter']} it changes {accuracy(own)}."
    )


def recommendations(results: CohortResults) -> Iterator[Finding]:
    for row in results.tables["recommendation"].itertuples():
        advice, *reasons = sentences(row.reason)
        yield Finding(labels.QUESTIONS[row.question], advice, reasons)


def score_finding(results: CohortResults) -> Finding:
    rows = results.tables["ai_reader"].query("metric == 'auc'")
    each = [f"{row.value:.3f} ({row.low:.3f} to {row.high:.3f}) for {row.name}" for row in rows.itertuples()]
    return Finding("How good is the AI alone?", f"The area under the ROC curve is {listed(each)}.", [])


def findings(results: CohortResults) -> list[Finding]:
    makers = (("pairing_verdicts", pairing_finding), ("ai_reader", score_finding))
    return [*recommendations(results), *(make(results) for table, make in makers if results.has(table))]
