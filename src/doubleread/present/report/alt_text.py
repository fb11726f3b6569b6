"""What each figure shows, for someone who cannot see it. It is made from the tables that the figure is drawn from."""

from collections.abc import Callable

from doubleread.present.brief.live import status
from doubleread.present.names import STRATEGIES, pathway_name
from doubleread.present.options import drawn_by_group, drawn_ladders, drawn_options
from doubleread.present.report.choice import change
from doubleread.present.report.findings import areas
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import wide
from doubleread.words.numbers import listed, signed, trimmed


def _ladder(results: CohortResults) -> str:
    chosen = results.tables["ladder"].query("chosen").set_index("name")
    said = [
        f"{pathway_name(name)}: the marked step saves {chosen['reads_saved'][name]:.0%} of reads and loses "
        f"{trimmed(chosen['cancers_lost'][name])} of the cancers."
        if name in chosen.index
        else f"{pathway_name(name)}: no step is chosen."
        for name in drawn_ladders(results)
    ]
    return " ".join(["Cancers lost against reads saved, at each step.", *said])


def _pathways(results: CohortResults) -> str:
    options = drawn_options(results)
    top = options.iloc[0]
    found, recalls, reads = (change(top, gain, interval=False) for gain in ("cancers", "spared", "reads_saved"))
    return (
        f"A line for each pathway, {len(options)} in all, of which {options['safe'].eq(True).sum()} shown to be safe. "
        f"On top is {pathway_name(options.index[0])}. {top['outcome']}: cancers found change by {found}, "
        f"false recalls by {recalls} and reads by {reads}."
    )


def _subgroups(results: CohortResults) -> str:
    table, name = results.tables["subgroup_cancers"], drawn_by_group(results)[0]
    rows = table[table["name"] == name]
    vetoing = rows[rows["cancers_veto"].notna() | rows["false_recalls_veto"].notna()]
    vetoes = [f"{row.group} is {row.level}" for row in vetoing.itertuples()]
    finding = f"It is vetoed, or held down, where {listed(vetoes)}." if vetoes else "No group that is drawn vetoes it."
    return f"The changes under {pathway_name(name)}, by {listed(rows['group'].unique().tolist())}. {finding}"


def _pairing_advice(results: CohortResults) -> str:
    changes = wide(results.tables["pairing_advice"], "difference").drop(["random", "single"], errors="ignore")
    metric, words, factor = "final_false_recalls_per_100k", "False recalls per 100,000", 1
    if metric not in changes:
        metric, words, factor = "fpr", "False flags per 100,000 without cancer", 100_000
    ends = dict.fromkeys([changes[metric].idxmin(), changes[metric].idxmax()])
    span = " to ".join(f"{signed(factor * changes[metric][name], 0)} for “{STRATEGIES[name]}”" for name in ends)
    return f"A cross for each way of pairing, with random pairs at the origin. {words} change by {span}."


def _readers(results: CohortResults) -> str:
    audit = results.tables["reader_audit"]
    tpr, fpr = (f"{audit[rate].min():.1%} to {audit[rate].max():.1%}" for rate in ("tpr", "fpr"))
    return f"A dot for each of {len(audit)} readers. They flag {tpr} of cancers, and {fpr} of the rest."


def _funnel(results: CohortResults) -> str:
    counts = [
        f"{row.marked_low + row.marked_high} on {row.metric.replace('_', ' ')}"
        for row in results.tables["funnel_summary"].itertuples()
    ]
    return (
        f"Two funnels that narrow as reads grow, with a dot for each reader. Those who stand out are {listed(counts)}."
    )


def _validation(results: CohortResults) -> str:
    count = len(results.tables["validation_points"])
    return f"{count:,} dots of observed against predicted rates, about a diagonal." if count else "An empty figure."


ALT_TEXT: dict[str, Callable[[CohortResults], str]] = {
    "ladder": _ladder,
    "pathways": _pathways,
    "subgroups": _subgroups,
    "ai_reader": lambda results: f"ROC curves. {areas(results)}",
    "pairing_advice": _pairing_advice,
    "monitoring": lambda results: f"Control charts, by rate and device. {status(results)}",
    "readers": _readers,
    "funnel": _funnel,
    "single_funnel": _funnel,
    "validation": _validation,
}
