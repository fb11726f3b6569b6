"""The findings in plain sentences, made from the tables: which, by how much, how sure, and resting on what."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from doubleread.results import labels
from doubleread.results.loaded import CohortResults
from doubleread.results.wording import change, listed, sentences


@dataclass(frozen=True)
class Finding:
    """The `headline` answers the question, and the `detail` starts with what matters most."""

    question: str
    headline: str
    detail: list[str]


def _by_metric(table: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    return {row["metric"]: row for _, row in table[table["name"] == name].iterrows()}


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
        if row.question == "pairing":
            reasons += results.tables["advice_notes"].query("name == 'caution'")["note"].tolist()
        yield Finding(labels.QUESTIONS[row.question], advice, reasons)


def score_finding(results: CohortResults) -> Finding:
    rows = results.tables["ai_reader"].query("metric == 'auc'")
    each = [f"{row.value:.3f} ({row.low:.3f} to {row.high:.3f}) for {row.name}" for row in rows.itertuples()]
    return Finding("How good is the AI alone?", f"The area under the ROC curve is {listed(each)}.", [])


def findings(results: CohortResults) -> list[Finding]:
    return [*recommendations(results), *([score_finding(results)] if results.has("ai_reader") else [])]
