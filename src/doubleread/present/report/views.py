"""Result tables as the report shows them: a title, a line on how to read them, and cells of text."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Points, Table, words
from doubleread.present.brief.answers import Answers
from doubleread.present.names import STRATEGIES, family, pathway_name, score_name
from doubleread.present.options import ADVISED, drawn_by_group, outcome, pairing_changes
from doubleread.present.report.choice import change, decided_by
from doubleread.results.alarms import alarms_in
from doubleread.results.estimates import Verdict
from doubleread.results.labels import monitored
from doubleread.results.loaded import CohortResults, advised_pathways
from doubleread.words import numbers, route_label, say
from doubleread.words.numbers import signed, trimmed

_MOST_THRESHOLDS, _MOST_LEVELS, _MOST_ALARMS = 24, 50, 8
_COUNTS = {"tp": "True positives", "fp": "False positives", "fn": "False negatives", "tn": "True negatives"}
_RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "recall_rate": "Recall rate", "ppv": "PPV"}
_SOURCES = {
    "own": "Its own scores",
    "pooled": "All devices' scores",
    "locked": "A lock made beforehand",
    "moved": "A lock's shares, on the new score",
}
_VETOES = {"this pathway": "Vetoes it", "a higher step": "Vetoes a higher step"}


def _verdict(option: Mapping[str, Any], label: str) -> str:
    return f"{label}: {words(decided_by(option))}" if isinstance(option["measure"], str) else label


def _is_in_view(results: CohortResults, name: str) -> bool:
    """Whether a pathway is chosen or locked. If none is, the one that came nearest stands in."""
    return name in {*results.tables["choices"]["choice"], *results.tables["locked"]["name"]}


def _named(results: CohortResults, name: str) -> str:
    return pathway_name(name) + ("" if _is_in_view(results, name) else " (not advised)")


def options_view(options: pd.DataFrame, title: str, about: str, verdicts: bool = True) -> Table:
    """For rows of `pathway_options`."""
    rows = []
    for group, part in options.groupby("group", sort=False):
        rows += [[str(group)]] if verdicts else []
        for name, option in part.to_dict("index").items():
            changes = [change(option, "cancers"), change(option, "spared"), change(option, "reads_saved", False)]
            rows.append([pathway_name(name), *changes, *([_verdict(option, option["outcome"])] if verdicts else [])])
    header = ["Pathway", "Cancers found", "False recalls", "Reads"]
    header += ["Verdict, and the number that decided it"] if verdicts else []
    advised = options.index[options["outcome"] == ADVISED]
    return Table(title, about, header, rows, pathway_name(advised[0]) if len(advised) else "")


def definitions(results: CohortResults, options: pd.DataFrame, configured: Mapping[str, Any]) -> Points:
    """Each pathway once. With several scores its shares differ between them, and are left out."""
    bands = list(results.tables["bands"].itertuples())
    points = [("", "Routes go from the lowest scores up. An episode with no score is read as today.")]
    for pathway, names in options.groupby(options.index.map(family), sort=False).groups.items():
        scored = [(band.acts_as, band.share) for band in bands if band.name == names[0] and band.band != "unscored"]
        if scored:
            ways = [(route, sum(share for _, share in run)) for route, run in groupby(scored, itemgetter(0))]
        else:  # it has no result
            ways = [(route, None) for route, _ in groupby(configured[pathway]["routes"])]
        routes = [[Fact(f"route_{route}"), share if len(names) == 1 else None] for route, share in ways]
        text, score = words(Fact("report_routes", bands=routes)), options["score"][names[0]]
        if names[0] == pathway and pd.notna(score) and options["score"].nunique() > 1:
            text += f" It uses the AI “{score}”."
        points.append((pathway_name(str(pathway)), text))
    return Points("What each pathway is", points)


def accuracy_view(results: CohortResults) -> Table:
    """In the episodes that each pathway was judged on. The table `pathways` has all at the size of the test set."""
    table, verdicts = results.tables["pathways"].set_index("metric"), results.tables["verdicts"].set_index("name")
    test_set = sum(table["value"][table["name"] == "current"][list(_COUNTS)])
    rows, unit = [], "weighted episodes" if "weighted_episodes" in results.size else "episodes"
    judged_on = verdicts["episodes"][advised_pathways(results)].dropna()
    for episodes, names in judged_on.groupby(judged_on.round(), sort=False).groups.items():
        split = results.has("development") and episodes == round(test_set)
        rows.append([f"In {'the test set of' if split else 'all'} {episodes:,.0f} {unit}"])
        for name in names:
            metrics, scale = table[table["name"] == name], judged_on[name] / test_set
            if name == names[0]:
                today = metrics["value"] - metrics["difference"]
                rates = [f"{100 * today[rate]:.2f}" if rate in today else "" for rate in _RATES]
                rows.append(["Today's reading", *(trimmed(scale * today[count]) for count in _COUNTS), *rates])
            ends = 100 * metrics[["value", "low", "high"]]
            rates = ["{:.2f} ({:.2f} to {:.2f})".format(*ends.loc[rate]) if rate in today else "" for rate in _RATES]
            counts = [trimmed(scale * metrics["value"][count]) for count in _COUNTS]
            rows.append([_named(results, name), *counts, *rates])
    about = (
        "A positive is a recall, so every recalled cancer counts, also one that assessment does not find. Rates are "
        f"percentages, with {verdicts['confidence'].iloc[0]:.0%} intervals. PPV is the share of recalled women who "
        "have cancer."
    )
    if any("." in cell for row in rows for cell in row[1:5]):
        about += " A count that is not whole is an expected one."
    if (verdicts["imputed_share"][judged_on.index] > 0).any():
        about += " Decisions that nobody made at the time are as estimated, and not at their least favourable."
    lead = results.tables["choices"].query("leads")["choice"].item()
    return Table("Accuracy", about, ["Pathway", *_COUNTS.values(), *_RATES.values()], rows, pathway_name(lead))


def thresholds_view(results: CohortResults) -> Table:
    table, rows = results.tables["thresholds"], []
    names = [name for name in advised_pathways(results)[:1] if _is_in_view(results, name)]
    table = table[table["name"].isin(names) & (table["source"] != "lot")]
    for (device, version), part in table.groupby(["device", "score_version"], sort=False):
        where = {"all": "All devices", "others": "Other devices"}.get(device, device)
        where += {"all": "", "others": ", other versions"}.get(version, f", version {version}")
        thresholds = "; ".join(f"{threshold:.4g}".replace("-", "−") for threshold in part["threshold"])
        source = part["source"].iloc[0]
        rows.append([where, thresholds, _SOURCES.get(source, source.capitalize())])
    ways = [*table.drop_duplicates("step")["below"], *table["above"][-1:]]
    title = f"Thresholds of {pathway_name(table['name'].iloc[0])}" if rows else ""
    about = f"The scores that divide its routes, from the lowest up: {'; '.join(map(route_label, ways)).lower()}."
    about = about.replace(" ai ", " AI ")
    if len(rows) > _MOST_THRESHOLDS:
        about += f" These are the first {_MOST_THRESHOLDS} of {len(rows)} devices."
    return Table(title, about, ["Device", "Thresholds", "Taken from"], rows[:_MOST_THRESHOLDS])


def vendors_view(results: CohortResults) -> Table:
    rows = []
    for (name, leader, rival), part in results.tables["vendors"].groupby(["name", "leader", "rival"], sort=False):
        cancers, recalls = (part.set_index("metric").loc[metric] for metric in ("cancers_found", "fp"))
        changes = numbers.change(cancers, 1, factor=1), numbers.change(recalls, 0, factor=1)
        rows.append([pathway_name(family(name)), leader, rival, *changes])
    about = "The leader's counts less the other's, in all episodes, with the same routes and the same share in each."
    header = ["Pathway", "Leading AI", "Other AI", "Cancers found", "False recalls"]
    return Table("The AIs against each other", about, header, rows)


def _of_a_level(row: Mapping[str, Any], column: str) -> str:
    """A count or a change: exact, or else as the range that rounding leaves."""
    is_change = column.endswith("_change")
    if column in row and pd.notna(row[column]):
        if not is_change:
            return trimmed(row[column])
        return numbers.ranged([row[f"{column}{end}"] for end in ("", "_low", "_high")], 1)
    if pd.isna(row.get(f"{column}_min")):
        return "–"
    ends = np.floor(row[f"{column}_min"] + 1e-6), np.ceil(row[f"{column}_max"] - 1e-6)
    return " to ".join(dict.fromkeys(signed(end, 0) if is_change else trimmed(end) for end in ends))


def _grouping(answers: Answers, name: str, group: str) -> str:
    """Its heading, with whether it was checked for the pathway of this `name`."""
    questions = [question for question, row in answers.rows.items() if row.choice == name]
    checks = [fact.fields for question in questions for fact in answers.facts(question, "groups_checked")]
    found = {
        key: any(group == named.text for check in checks for named in check[key]) for key in ("checked", "too_small")
    }
    return words(Fact("report_grouping", group=group[:1].upper() + group[1:].replace("_", " "), **found))


def groups_view(answers: Answers) -> Table:
    table, name = answers.results.tables["subgroup_cancers"], drawn_by_group(answers.results)[0]
    every, rows = table[table["name"] == name], []
    vetoes = every[["cancers_veto", "false_recalls_veto"]].astype(object).fillna("").max(axis=1)
    table = every[(vetoes != "") | (np.arange(len(every)) < _MOST_LEVELS)]
    for group, levels in table.groupby("group", sort=False):
        rows.append([_grouping(answers, name, str(group))])
        for index, row in levels.to_dict("index").items():
            columns = ("detected", "cancers_change", "false_recalls", "false_recalls_change")
            figures = [_of_a_level(row, column) for column in columns]
            rows.append([str(row["level"]), *figures, _VETOES.get(vetoes[index], "None shown")])
    split = every["judged_on"].iloc[0] == "test set" and answers.results.has("development")
    about = (
        f"Counts in {'the test set' if split else 'all episodes'}. A group vetoes a pathway if its loss of cancers "
        "found, or its rise in false recalls, passes the margin and is clearly greater than the other groups'. In a "
        "small group, a harm can go unseen."
    )
    if "detected" not in table:
        about += (
            " To protect small counts, each is given as the range in which the exact count lies, which is no "
            "confidence interval. The vetoes were judged on the exact counts. Any group that is too small to share is "
            "left out, and a dash is withheld or does not apply."
        )
    if len(table) < len(every):
        about += f" These are {len(table)} of {len(every)} groups."
    if made_up := [group for group in every["group"].unique() if group in answers.results.info.illustrative]:
        about += f" The groups by {numbers.listed(made_up)} are made up, and illustrative only."
    header = ["Group", "Cancers found today", "Change", "False recalls today", "Change", "Veto"]
    return Table(f"{_named(answers.results, name)}, in each group", about, header, rows)


def pairing_view(results: CohortResults) -> Table:
    changes, rows = {(row["name"], row["metric"]): row for row in pairing_changes(results).to_dict("records")}, []
    metrics = {
        "final_false_recalls_per_100k": ("False recalls", 0, 1),
        "final_cancers_per_100k": ("Cancers found", 1, 1),
    }
    about = "Changes from random pairs, per 100,000 episodes, after arbitration."
    if ("random", "final_cancers_per_100k") not in changes:
        metrics = {"fpr": ("Healthy women flagged", 2, 100), "tpr": ("Cancers flagged", 2, 100)}
        about = "Changes from random pairs in the share that either reader flags, in percentage points."
    verdicts = (row for row in results.tables["pairing_verdicts"].to_dict("records") if row["name"] in STRATEGIES)
    options = sorted(verdicts, key=lambda option: option["verdict"] != Verdict.RECOMMENDED)
    marked = ""
    for option in options:
        name, advised = option["name"], option["verdict"] == Verdict.RECOMMENDED
        marked = STRATEGIES[name] if advised else marked
        figures = [numbers.change(changes[name, metric], *how) for metric, (_, *how) in metrics.items()]
        rows.append([STRATEGIES[name], *figures, _verdict(option, ADVISED if advised else outcome(option["verdict"]))])
    if "final_cancers_per_100k" in metrics:
        recalls, found = (changes["random", metric]["value"] for metric in metrics)
        about += f" Random pairs give {recalls:,.0f} false recalls and find {found:,.0f} cancers."
    about += (
        " “Alike” pairs each day's readers who are closest in how often they flag healthy women, cancers or both, and "
        "“unlike” those who are furthest apart. “Matched each day” takes the pairs that the readers' records predict "
        "to do best."
    )
    header = ["Way of pairing", *(title for title, *_ in metrics.values()), "Verdict, and the number that decided it"]
    return Table("Every way of pairing", about, header, rows, marked)


def areas_view(results: CohortResults) -> Table:
    """Only where there are scores to compare, since the figure has every area of the first."""
    table, rows = results.tables["ai_reader"], []
    kinds = {"auc": "All", "auc_screen_detected": "Screen-detected", "auc_next_round": "Next-round"}
    for row in table.to_dict("records") if table["name"].nunique() > 1 else ():
        cancers = kinds.get(row["metric"], row["metric"].removeprefix("auc_").replace("_", " ").capitalize())
        name, area = score_name(row["name"]), "{value:.3f} ({low:.3f} to {high:.3f})".format(**row)
        rows.append([name[0].upper() + name[1:], cancers, area, numbers.change(row, 3, 1)])
    return Table("Areas under the ROC curve", "", ["AI", "Cancers", "Area", "Difference from the first AI"], rows)


def _figure(row: pd.Series, column: str) -> str:
    factor, digits = (1, 3) if row["metric"] == "reads_per_episode" else (100, 2)
    value = factor * row[column]
    return signed(value, digits) if row["metric"].endswith("_change") else f"{value:.{digits}f}"


def _beside_its_lock(row: pd.Series) -> list[str]:
    expected = remark = ""
    if pd.notna(row["expected"]):
        expected = "{} ({} to {})".format(*(_figure(row, f"expected{end}") for end in ("", "_low", "_high")))
        remark = "Differs beyond chance" if row["differs"] else "As expected"
    return [monitored(row["metric"]), _figure(row, "value"), expected, remark]


def locked_view(results: CohortResults) -> Table:
    """What is seen here has no interval, since the page gives the rule's."""
    rows = []
    for name, part in results.tables["locked"].groupby("name", sort=False):
        reused = ", on the very episodes that chose it" if part["reused"].any() else ""
        shown = part[~part["metric"].isin(["sensitivity", "specificity", "ppv", "recall_rate_change"])]
        rows += [[pathway_name(str(name)) + reused], *(_beside_its_lock(row) for _, row in shown.iterrows())]
    about = "In all episodes, in percent or points, but for reads. Bands are numbered from the lowest scores up."
    header = ["Measure", "Here", "Expected when it was locked", "Remark"]
    return Table("Locked pathways beside what was expected", about, header, rows)


def alarms_view(results: CohortResults) -> Table:
    alarms = alarms_in(results.tables["alarms"])
    rows = [
        [alarm.device or f"{alarm.group}: {alarm.level}", alarm.month, say(alarm.message)]
        for alarm in alarms[:_MOST_ALARMS]
    ]
    about = f"These are the first {_MOST_ALARMS} of {len(alarms)}." if len(alarms) > _MOST_ALARMS else ""
    return Table("Alarms", about, ["Device or group", "Month", "What moved, and what to check"], rows)
