"""The findings in plain sentences, made from the tables: which, by how much, how sure, and resting on what."""

from dataclasses import dataclass

import pandas as pd

from doubleread.pathways.verdicts import DEPENDS
from doubleread.results import labels
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import wide
from doubleread.results.wording import change, listed, signed, span
from doubleread.stats.verdicts import BETTER


@dataclass(frozen=True)
class Finding:
    """The `headline` can stand alone."""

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


def _kinds_of_cancer(results: CohortResults, name: str) -> str:
    """The split under the arbiter that is least kind to the pathway."""
    table = results.tables["detection"]
    rows = table[(table["name"] == name) & table["counted"].astype(bool)]
    totals = rows[rows["kind"] == "found"]
    total = totals.loc[totals["difference"].idxmin()]
    moved = rows[rows["arbiter"] == total["arbiter"]].set_index("kind")["difference"]
    observed, potential = moved.get("screen_detected", 0), moved.reindex(["interval", "next_round"]).sum()
    sentence = f"It changes the number of screen-detected cancers by {signed(observed, 0)}"
    if potential <= 0:
        return f"{sentence}, and flags no more of those that surfaced later."
    sentence += (
        f", and flags {potential:,.0f} more that surfaced later. Nobody assessed those, so they are potential only"
    )
    if total["vanishing_share"] > 0:
        sentence += f": the gain vanishes if assessment would find under {total['vanishing_share']:.0%} of them"
    if total["found_share"] < 1:
        sentence += f". With {total['found_share']:.0%} of them found, the change in cancers is {change(total, 0, 1)}"
    return sentence + "."


def arbiter_sentence(results: CohortResults, name: str) -> str:
    """What becomes of one pathway under each imputed arbiter."""
    row = results.tables["verdicts"].set_index("name").loc[name]
    judged = results.tables["arbiter_verdicts"]
    judged = judged[(judged["name"] == name) & judged["counts"].astype(bool)]
    each = "; ".join(
        f"{arbiter}: {verdict}" for arbiter, verdict in zip(judged["arbiter"], judged["verdict"], strict=True)
    )
    return (
        f"In {name}, {row['imputed_share']:.1%} of decisions come from an arbiter who was never asked. Across the ways "
        f"to impute them, sensitivity changes by {span(row['sensitivity_min'], row['sensitivity_max'], 1)} points and "
        f"specificity by {span(row['specificity_min'], row['specificity_max'], 1)} ({each})."
    )


def _best(results: CohortResults, row: pd.Series) -> str:
    metrics = _by_metric(results.tables["pathways"], row["name"])
    reads = metrics["human_reads"]
    workload = f"human reads {signed(100 * reads['difference'] / (reads['value'] - reads['difference']), 0)}%"
    if row["imputed_share"] > 0:
        accuracy = (
            f"sensitivity {span(row['sensitivity_min'], row['sensitivity_max'], 1)} points and specificity "
            f"{span(row['specificity_min'], row['specificity_max'], 2)} across the imputed arbiters"
        )
    else:
        accuracy = (
            f"sensitivity {change(metrics['sensitivity'], 1)} points, specificity {change(metrics['specificity'], 2)}"
        )
    return f"{accuracy}, {workload}"


def pathway_finding(results: CohortResults) -> Finding:
    question, verdicts = "Where should an AI go?", results.tables["verdicts"]
    judged, unjudged = (verdicts[verdicts["imputed_share"].notna() == known] for known in (True, False))
    detail = [f"No result for {listed(part['name'].tolist())}: {why}." for why, part in unjudged.groupby("verdict")]
    if judged.empty:
        return Finding(question, "No pathway could be judged.", detail)
    ranked = judged.sort_values(["sensitivity_min", "specificity_min"], ascending=False, kind="stable")
    better, depends = (ranked[ranked["verdict"] == verdict] for verdict in (BETTER, DEPENDS))
    if len(better):
        top = better.iloc[0]
        headline = (
            f"{len(better)} of {len(judged)} pathways {'is' if len(better) == 1 else 'are'} better than the current "
            f"one under each imputed arbiter, if every flagged cancer would be found. Of those, the most sensitive is "
            f"{top['name']}: {_best(results, top)}."
        )
        others = [f"Also better: {listed(better['name'].tolist()[1:])}."] if len(better) > 1 else []
        detail = [_kinds_of_cancer(results, top["name"]), *others, *detail]
    else:
        headline = (
            f"None of {len(judged)} pathways with a result is shown to be better than the current one under every "
            "imputed arbiter."
        )
        rest = ranked[ranked["verdict"] != DEPENDS].groupby("verdict", sort=False)
        detail = [*(f"{verdict.capitalize()}: {listed(part['name'].tolist())}." for verdict, part in rest), *detail]
    reads = wide(results.tables["pathways"])["human_reads"]
    no_worse = ranked[(ranked["verdict"] == "non-inferior") & (ranked["name"].map(reads) < reads["current"])]
    if len(no_worse):
        leanest = no_worse.loc[no_worse["name"].map(reads).idxmin()]
        detail.append(
            f"The non-inferior pathway with the fewest reads is {leanest['name']}: {_best(results, leanest)}."
        )
    if len(depends):
        widest = depends.loc[depends["sensitivity_max"].idxmax(), "name"]
        names = listed(depends["name"].tolist())
        detail.append(f"The verdict depends on the arbiter for {names}. {arbiter_sentence(results, widest)}")
    notes = results.tables["pathway_notes"]
    detail += notes["note"][notes["name"] == "development"].tolist()
    current, stated = _by_metric(results.tables["pathways"], "current"), judged.iloc[0]
    detail.append(
        f"This rests on {current['tp']['value'] + current['fn']['value']:,.0f} cancers in the test set, and on readers "
        f"who behave with an AI as they did without. Verdicts use {stated['confidence']:.0%} intervals, "
        "with no correction for trying several pathways, and accept a loss of up to "
        f"{100 * stated['sensitivity_margin']:g} in "
        f"sensitivity and {100 * stated['specificity_margin']:g} in specificity, in points."
        + " With no follow-up, sensitivities are relative to the programme's."
        * (not results.info.follow_up)
    )
    return Finding(question, headline, detail)


def score_finding(results: CohortResults) -> Finding:
    rows = results.tables["ai_reader"].query("metric == 'auc'")
    each = [f"{row.value:.3f} ({row.low:.3f} to {row.high:.3f}) for {row.name}" for row in rows.itertuples()]
    return Finding("How good is the AI alone?", f"The area under the ROC curve is {listed(each)}.", [])


def findings(results: CohortResults) -> list[Finding]:
    makers = (("pairing_verdicts", pairing_finding), ("verdicts", pathway_finding), ("ai_reader", score_finding))
    return [make(results) for table, make in makers if results.has(table)]
