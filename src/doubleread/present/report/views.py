"""Result tables as the report shows them: a title, a line on how to read them, and cells of text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from doubleread.ingest.datacheck import check_lines
from doubleread.results import labels
from doubleread.results.loaded import CohortResults
from doubleread.results.wording import change, signed


@dataclass(frozen=True)
class View:
    """`folded` tables are closed on screen until they are asked for."""

    title: str
    about: str
    header: list[str]
    rows: list[list[str]]
    folded: bool = False


def _number(value: float, pattern: str, blank: str = "") -> str:
    return blank if pd.isna(value) else format(value, pattern)


def _rows_by_name(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((name, part.set_index("metric")) for name, part in table.groupby("name", sort=False))


def _value(rows: pd.DataFrame, metric: str, pattern: str) -> str:
    return _number(rows["value"].get(metric), pattern)


def _change(rows: pd.DataFrame, metric: str, digits: int, factor: float = 100) -> str:
    return change(rows.loc[metric], digits, factor) if metric in rows.index else ""


def data_views(results: CohortResults, min_count: int) -> Iterator[View]:
    hidden, tables = f"under {min_count}", results.tables
    about = f"Counts of a part of the cohort are rounded to multiples of {min_count}."
    about = about if min_count > 1 else "Small counts are not withheld anywhere in this report, as the config asks."
    rows = [[title, label, figure or hidden] for title, label, figure in check_lines(tables["data_check"])]
    rows = [[title * (not i or rows[i - 1][0] != title), *rest] for i, (title, *rest) in enumerate(rows)]
    yield View("Data check", "The programme should recognise these figures. " + about, ["", "Figure", "Value"], rows)
    flow = [*tables["exclusions"].itertuples()]
    flow += (
        tables["model_exclusions"].assign(analysis="paper estimator").itertuples()
        if "model_exclusions" in tables
        else ()
    )
    rows = [
        [r.reason, r.analysis, _number(r.episodes, ",.0f", hidden), _number(r.cancers, ",.0f", hidden)] for r in flow
    ]
    yield View("Exclusions", about, ["Reason", "Analysis", "Episodes", "Cancers"], rows)


def _advice(results: CohortResults) -> View:
    verdicts = results.tables["pairing_verdicts"].set_index("name")["verdict"]
    parts = dict(_rows_by_name(results.tables["pairing_advice"]))
    rows = [
        [
            label,
            _change(parts[name], "final_false_recalls_per_100k", 0, 1),
            _change(parts[name], "final_cancers_per_100k", 1, 1),
            _change(parts[name], "arbitrations_per_100k", 0, 1),
            *(_change(parts[name], rate, 2) for rate in ("fpr", "tpr")),
            verdicts[name],
        ]
        for name, label in labels.STRATEGIES.items()
        if name in verdicts
    ]
    header = ["Strategy", "False recalls", "Cancers found", "Arbitrations", "FPR, points", "TPR, points", "Verdict"]
    about = (
        "Changes from random pairing, per 100,000 episodes. A verdict rests on false recalls and cancers found, for "
        "each strategy by itself; the recommendation allows for all that were tried. FPR and TPR count flags."
    )
    return View("Pairing advice", about, header, rows)


def _validation(results: CohortResults) -> View:
    metrics = {
        "predicted": ".2%",
        "observed": ".2%",
        "correlation": ".2f",
        "error": ".2%",
        "error_without_readers": ".2%",
    }
    rows = [
        [name.replace("_", " ").replace("/", ": "), *(_value(part, *each) for each in metrics.items())]
        for name, part in _rows_by_name(results.tables["validation"])
    ]
    header = ["Check", "Predicted", "Observed", "Correlation", "Error", "Error if readers were alike"]
    return View(
        "Does the model hold?", "Predictions for episodes that the model was not fitted on.", header, rows, True
    )


def _outliers(results: CohortResults) -> View:
    rows = [
        [r.metric.replace("_", " ").capitalize(), *(f"{count:,}" for count in (r.readers, r.low, r.high))]
        for r in results.tables["funnel_summary"].itertuples()
    ]
    about = "Readers outside the 99.8% limits of chance. The programme's own audit says who they are."
    return View("Readers who stand out", about, ["Measure", "Readers", "Below the limits", "Above the limits"], rows)


def _pathways(results: CohortResults) -> View:
    verdicts, parts = results.tables["verdicts"]["verdict"], dict(_rows_by_name(results.tables["pathways"]))
    verdicts, today = verdicts.set_axis(results.tables["verdicts"]["name"]), parts.pop("current")["value"]
    changes = {"cancers_found": "Cancers found", "fp": "False recalls", "human_reads": "Human reads"}
    rows = [
        [
            *(name, _value(part, "cancers_lost", ",.0f"), _value(part, "cancers_gained", ",.0f")),
            *(_change(part, metric, 0, 1) for metric in ("cancers_found", "fp")),
            *(signed(100 * part.loc["human_reads", "difference"] / today["human_reads"], 0) + "%", verdicts[name]),
        ]
        for name, part in parts.items()
    ]
    rows.insert(0, ["current", "", "", *(f"{today[metric]:,.0f}" for metric in changes), "reference"])
    rows += [[name, *[""] * 5, why] for name, why in verdicts.items() if name not in parts]
    weighted = " under the sampling weights" * ("weighted_episodes" in set(results.tables["data_check"]["metric"]))
    about = (
        f"Changes from the current pathway in the test set's {today[['tp', 'fp', 'fn', 'tn']].sum():,.0f} "
        f"episodes{weighted}. A verdict is on accuracy alone, at the worse end of the arbiter's range, so a pathway "
        "that is recommended for the reads that it saves may be worse within the margins."
    )
    return View("Pathways", about, ["Pathway", "Cancers lost", "Gained", *changes.values(), "Verdict"], rows)


def _evidence(results: CohortResults) -> View:
    def percent(row: pd.Series, gain: str, sign: int, digits: int) -> str:
        ends = sorted(sign * row[f"{gain}_{end}"] for end in ("low", "high"))
        value, low, high = (signed(100 * each, digits) for each in (sign * row[gain], *ends))
        return f"{value} ({low} to {high})"

    rows = [
        [
            *(row["name"], percent(row, "cancers", 1, 1), percent(row, "spared", -1, 0)),
            *("yes" if row[test] else "no" for test in ("safe", "worthwhile", "earned")),
        ]
        for _, row in results.tables["evidence"].iterrows()
    ]
    about = (
        "Changes are at the worse end of the arbiter's range and at the cautious found share, and their intervals hold "
        "for all these pathways at once. Only one that is safe, worthwhile and earned may be recommended."
    )
    header = ["Pathway", "Cancers found, %", "False recalls, %", "Safe", "Worthwhile", "Earned"]
    return View("What the recommendation rests on", about, header, rows)


def _vendors(results: CohortResults) -> View:
    rows = [
        [*names, _change(part, "cancers_found", 1, 1), _change(part, "fp", 0, 1)]
        for names, rows in results.tables["vendors"].groupby(["name", "leader", "rival"], sort=False)
        for part in [rows.set_index("metric")]
    ]
    about = "The leader against each rival on all the data, with the pathway's routes and the same share in each band."
    return View("Vendors", about, ["Pathway", "Leader", "Rival", "Cancers found", "False recalls"], rows)


def _arbiter_fit(results: CohortResults) -> View:
    table = results.tables["arbiter_fit"]
    rows = [
        [score, kind.replace("_", " "), pattern, *map("{} / {}".format, *counts)]
        for (score, kind, pattern), part in table.groupby(["score", "class", "pattern"], sort=False)
        for bands in [part.set_index("band").reindex(table["band"].unique())]
        for counts in [[[_number(each, ",.0f", "few") for each in bands[side]] for side in ("recorded", "modelled")]]
    ]
    header = ["Score", "Class", "Pattern", *(f"{band.capitalize()} scores" for band in table["band"].unique())]
    return View("Does the arbiter's model fit?", "Episodes as recorded / as modelled.", header, rows, True)


def _arbiters(results: CohortResults) -> View:
    verdicts = results.tables["arbiter_verdicts"]
    judged = dict(zip(verdicts["name"] + "/" + verdicts["arbiter"], verdicts["verdict"], strict=True))
    rows = [
        [
            *(*name.rsplit("/", 1), _value(part, "cancers_lost", ",.0f"), _value(part, "cancers_gained", ",.0f")),
            *(_change(part, "specificity", 2), judged[name]),
        ]
        for name, part in _rows_by_name(results.tables["arbiter"])
        if part.loc["imputed_share", "value"] > 0
    ]
    header = ["Pathway", "Arbiter", "Cancers lost", "Gained", "Specificity, points", "Verdict"]
    return View("Each arbiter", "The same thresholds under each way to impute the arbiter.", header, rows, True)


def _tipping(results: CohortResults) -> View:
    rows = [
        [
            *(
                r["name"],
                r["class"].replace("_", " "),
                f"{r['assumed_rate']:.1%}",
                _number(r["tipping_rate"], ".1%", "none"),
            ),
            *(r["verdict_below"], r["verdict_above"]),
        ]
        for _, r in results.tables["tipping"].iterrows()
    ]
    header = ["Pathway", "Imputed for", "Assumed recall rate", "Tipping point", "Verdict below", "Verdict above"]
    return View("Tipping points", "The imputed arbiter's recall rate at which a verdict changes.", header, rows, True)


def _development(results: CohortResults) -> View:
    metrics = {"found_sensitivity": ".1%", "specificity": ".2%", "reads_per_episode": ".2f"}
    rows = [
        [
            name,
            *(
                _number(part.loc[metric, split], form)
                for metric, form in metrics.items()
                for split in ("development", "test")
            ),
        ]
        for name, part in _rows_by_name(results.tables["development"])
    ]
    header = [
        "Pathway",
        *(f"{m.replace('_', ' ').capitalize()}, {s}" for m in metrics for s in ("development", "test")),
    ]
    return View(
        "Development and test", "Thresholds were chosen on the first and judged on the second.", header, rows, True
    )


def _thresholds(results: CohortResults) -> View:
    table = results.tables["thresholds"]
    rows = [
        [
            name,
            device if version == "all" else f"{device}, version {version}",
            " < ".join([*(f"{r.below} ≤ {r.threshold:.4g}" for r in part.itertuples()), part["above"].iloc[-1]]),
            part["source"].iloc[0],
        ]
        for (name, device, version), part in table.groupby(["name", "device", "score_version"], sort=False)
    ]
    about = "Routes from the lowest scores up. Withheld devices appear only together, where their thresholds agree."
    return View("Thresholds", about, ["Pathway", "Device", "Bands", "Source"], rows, True)


def _reader_thresholds(results: CohortResults) -> View:
    rows = [
        [*name.rsplit("/", 1), _change(part, "cancers_found", 1, 1), _change(part, "fp", 0, 1)]
        for name, part in _rows_by_name(results.tables["reader_threshold_gain"])
    ]
    about = "The test-set change when the AI's threshold is tuned to each human, against one common threshold."
    return View(
        "A threshold for each reader", about, ["Pathway", "Arbiter", "Cancers found", "False recalls"], rows, True
    )


def _scores(results: CohortResults) -> View:
    rows = [
        [
            r["name"],
            r["metric"].replace("_", " ").replace("auc", "AUC"),
            f"{r['value']:.3f} ({r['low']:.3f} to {r['high']:.3f})",
            change(r, 3, 1),
        ]
        for _, r in results.tables["ai_reader"].iterrows()
    ]
    return View("The AI alone", "", ["Score", "Measure", "Value", "Difference from the first score"], rows, True)


_VIEWS: dict[str, dict[str, Callable[[CohortResults], View]]] = {
    "pairing": {"pairing_advice": _advice, "validation": _validation, "funnel_summary": _outliers},
    "pathways": {
        "pathways": _pathways,
        "evidence": _evidence,
        "vendors": _vendors,
        "arbiter_fit": _arbiter_fit,
        "arbiter": _arbiters,
        "tipping": _tipping,
        "development": _development,
        "thresholds": _thresholds,
        "reader_threshold_gain": _reader_thresholds,
    },
    "scores": {"ai_reader": _scores},
}


def analysis_views(results: CohortResults, analysis: str) -> list[View]:
    views = (make(results) for table, make in _VIEWS[analysis].items() if results.has(table))
    return [view for view in views if view.rows]
