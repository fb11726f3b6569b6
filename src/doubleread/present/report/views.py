"""Result tables as the report shows them: a title, a line on how to read them, and cells of text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from doubleread.ingest.datacheck import check_lines
from doubleread.results import labels
from doubleread.results.loaded import CohortResults
from doubleread.results.wording import change, span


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
            *(_value(parts[name], "tpr", ".1%"), _change(parts[name], "tpr", 2)),
            *(_value(parts[name], "fpr", ".2%"), _change(parts[name], "fpr", 2)),
            _change(parts[name], "arbitrations_per_100k", 0, 1),
            verdicts.get(name, "reference"),
        ]
        for name, label in labels.STRATEGIES.items()
    ]
    header = ["Strategy", "TPR", "Change, points", "FPR", "Change, points", "Arbitrations per 100,000", "Verdict"]
    return View("Pairing advice", "Changes are against random pairing, before arbitration.", header, rows)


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
    verdicts, parts = results.tables["verdicts"].set_index("name"), dict(_rows_by_name(results.tables["pathways"]))
    priced = "cost" in parts["current"].index

    def accuracy(name: str, measure: str, digits: int) -> str:
        if name == "current":
            return _value(parts[name], measure, f".{digits}%")
        row = verdicts.loc[name]
        if row["imputed_share"] > 0:
            return f"{span(row[f'{measure}_min'], row[f'{measure}_max'], digits)} by arbiter"
        return _change(parts[name], measure, digits)

    rows = [
        [
            *(name, accuracy(name, "sensitivity", 1), accuracy(name, "specificity", 2)),
            *(_value(part, metric, ",.0f") for metric in ("human_reads", "assessments", "cost")[: 2 + priced]),
            verdicts["verdict"].get(name, "reference"),
        ]
        for name, part in parts.items()
    ]
    rows += [[name, *[""] * (4 + priced), why] for name, why in verdicts["verdict"].items() if name not in parts]
    relative = "" if results.info.follow_up else " (relative)"
    header = [
        "Pathway",
        f"Sensitivity{relative}",
        "Specificity",
        "Human reads",
        "Assessments",
        *["Cost"] * priced,
        "Verdict",
    ]
    episodes = parts["current"].loc[["tp", "fp", "fn", "tn"], "value"].sum()
    weighted = " under the sampling weights" * ("weighted_episodes" in set(results.tables["data_check"]["metric"]))
    about = (
        f"Totals are for the test set's {episodes:,.0f} episodes{weighted}, and cost is in the config's currency. "
        "Accuracy is the change in points from the current pathway: with its interval or, where decisions are imputed, "
        "as the range across arbiters. Assessments and cost are under the pathway's own arbiter."
    )
    return View("Pathways", about, header, rows)


def _arbiters(results: CohortResults) -> View:
    verdicts = results.tables["arbiter_verdicts"]
    judged = dict(zip(verdicts["name"] + "/" + verdicts["arbiter"], verdicts["verdict"], strict=True))
    rows = [
        [*name.rsplit("/", 1), _change(part, "sensitivity", 1), _change(part, "specificity", 2), judged[name]]
        for name, part in _rows_by_name(results.tables["arbiter"])
        if part.loc["imputed_share", "value"] > 0
    ]
    header = ["Pathway", "Arbiter", "Sensitivity, points", "Specificity, points", "Verdict"]
    return View("Each arbiter", "The best and the worst case do not count toward the verdict.", header, rows, True)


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
    metrics = {"sensitivity": ".1%", "specificity": ".2%", "reads_per_episode": ".2f"}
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
    rows = [
        [
            name,
            device,
            " < ".join([*(f"{r.below} ≤ {r.threshold:.4g}" for r in part.itertuples()), part["above"].iloc[-1]]),
            part["source"].iloc[0],
        ]
        for (name, device), part in results.tables["thresholds"].groupby(["name", "device"], sort=False)
    ]
    about = "Routes from the lowest scores up. Withheld devices appear only together, where their thresholds agree."
    return View("Thresholds", about, ["Pathway", "Device", "Bands", "Source"], rows, True)


def _reader_thresholds(results: CohortResults) -> View:
    rows = [
        [*name.rsplit("/", 1), _change(part, "tp", 1, 1), _change(part, "fp", 0, 1)]
        for name, part in _rows_by_name(results.tables["reader_threshold_gain"])
    ]
    about = "The test-set change when the AI's threshold is tuned to each human, against one common threshold."
    return View("A threshold for each reader", about, ["Pathway", "Arbiter", "Cancers", "False recalls"], rows, True)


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
