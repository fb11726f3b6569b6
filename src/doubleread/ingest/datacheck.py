"""The data check: figures that a programme knows about itself, contradictory records, and the exclusion flow."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ, Cohort
from doubleread.config.vocabulary import calls_arbiter
from doubleread.facts import Count, Fact, Name
from doubleread.ingest.assemble.linkage import LINKAGE
from doubleread.results.tables import Tables, metric_table, notes_table

Figures = dict[str, float]

_TITLES = {
    "cohort": "Cohort",
    "outcomes": "Outcomes",
    "levels": "Different values of each grouping",
    "programme": "The programme's own figures",
    "split": "Development and test set of the AI analyses",
    "contradictions": "Contradictory records (kept as they are)",
    "linkage": "Diagnoses in the cancer registry",
    "files": "Set aside or filled in while reading",
}
# With every other `_rate`.
_PERCENTAGES = ("sensitivity", "specificity", "ppv", "disagreement", "reader_tpr", "reader_fpr")
_PER_THOUSAND = ("detection_rate", "cancer_rate")
_LABELS = {
    "ppv": "cancers among recalls (PPV)",
    "reader_tpr": "single reads that recall a cancer",
    "reader_fpr": "single reads that recall a non-cancer",
    "clients_in_both": "clients in both sets",
    "unscored_episodes": "episodes of both sets with no AI score",
    "unscored_cancers": "cancers among those",
    "episodes_after_a_diagnosis": "episodes after a diagnosis (kept)",
    "rows_not_selected": "rows not selected by `where`",
}


def _share(weight: np.ndarray, events: np.ndarray, among: np.ndarray | bool = True) -> float:
    total = weight.sum(where=among)
    return float(weight.sum(where=events & among) / total) if total else np.nan


def _per_year(days: np.ndarray, weight: np.ndarray) -> float:
    """Over the central 98% of the dates, so that a stray one does no harm. It holds for dates that are only years."""
    first, last = np.quantile(days, [0.01, 0.99], method="nearest")
    return (
        round(365.25 * weight[(first <= days) & (days < last)].sum() / (last - first)) if last > first + 27 else np.nan
    )


def _size(cohort: Cohort) -> Figures:
    episodes = cohort.episodes
    weight, cancer = episodes["weight"].to_numpy(), episodes["cancer"].to_numpy()
    figures = {"episodes": len(episodes), "cancers": cancer.sum(), "cancer_rate": _share(weight, cancer)}
    if (weight != 1).any():
        figures["weighted_episodes"] = weight.sum()
    if "client" in episodes:
        figures["clients"] = np.count_nonzero(np.bincount(episodes["client"]))
    if not cohort.reads.empty:
        readers = np.count_nonzero(np.bincount(cohort.reads["reader"].cat.codes))
        figures |= {"readers": readers, "reads_for_pairing": len(cohort.reads)}
    if "date" in episodes and (dated := episodes["date"].notna().to_numpy()).any():
        dates = episodes["date"][dated]
        figures |= {"first_year": dates.min().year, "last_year": dates.max().year}
        figures["episodes_per_year"] = _per_year(dates.to_numpy("datetime64[D]").astype(int), weight[dated])
    if "age" in episodes:
        quartiles = episodes["age"].quantile([0.25, 0.5, 0.75])
        figures |= dict(zip(("age_lower_quartile", "median_age", "age_upper_quartile"), quartiles, strict=True))
    return figures


def _programme(cohort: Cohort) -> Figures:
    """Rates under the sampling weights. Those that rest on the final decision need most arbitrations to have one."""
    episodes = cohort.episodes
    weight, cancer = episodes["weight"].to_numpy(), episodes["cancer"].to_numpy()
    if not cohort.seats:
        if cohort.reads.empty:
            return {}
        rows, recall = cohort.reads["episode"].to_numpy(), cohort.reads["recall"].to_numpy()
        weight, cancer = weight[rows], cancer[rows]
        return {"reader_tpr": _share(weight, recall, cancer), "reader_fpr": _share(weight, recall, ~cancer)}
    final, arbitrated = episodes["final_recall"].to_numpy(), episodes["arbitrated"].to_numpy()
    known, recalled = final != NO_READ, final == 1
    figures = {}
    if 2 * (arbitrated & known).sum() >= arbitrated.sum():
        figures = {
            "recall_rate": _share(weight, recalled, known),
            "detection_rate": _share(weight, recalled & cancer, known),
            "ppv": _share(weight, cancer, recalled),
            "sensitivity": _share(weight, recalled, known & cancer) if cohort.info.follow_up else np.nan,
            "specificity": _share(weight, ~recalled, known & ~cancer),
        }
    if "extra_read" in episodes:
        extra = episodes["extra_read"].to_numpy()
        figures["extra_read_rate"] = _share(weight, extra != NO_READ)
        figures["extra_read_recall_rate"] = _share(weight, extra == 1, extra != NO_READ)
    if not cohort.double_read:
        return figures
    first, second = (episodes[role].to_numpy() == 1 for role in cohort.seats)
    return figures | {
        "disagreement": _share(weight, first != second),
        "arbitration_rate": _share(weight, arbitrated),
        "first_reader_recall_rate": _share(weight, first),
        "second_reader_recall_rate": _share(weight, second),
    }


def _split(cohort: Cohort) -> Figures:
    episodes = cohort.episodes
    usable, cancer, chosen = (episodes[column].to_numpy() for column in ("in_pathways", "cancer", "development"))
    if not usable.any():
        return {}
    sets = {"development": usable & chosen, "test": usable & ~chosen}
    figures: Figures = {}
    for name, rows in sets.items():
        figures |= {f"{name}_episodes": rows.sum(), f"{name}_cancers": (rows & cancer).sum()}
    if (unscored := usable & ~cohort.scored).any():
        figures |= {"unscored_episodes": unscored.sum(), "unscored_cancers": (unscored & cancer).sum()}
    if "client" in episodes:
        client = episodes["client"].to_numpy()
        seen = np.zeros((2, client.max() + 1), bool)
        seen[0, client[sets["development"]]] = seen[1, client[sets["test"]]] = True
        figures["clients_in_both"] = seen.all(axis=0).sum()
    return figures


def _contradictions(cohort: Cohort) -> Figures:
    episodes, found = cohort.episodes, {}
    if cohort.seats:
        roles = "recall_1", cohort.seats[-1], "recall_3", "final_recall", "arbitrated"
        first, second, third, final, arbitrated = (episodes[role].to_numpy() for role in roles)

        def outcome(*names: str) -> np.ndarray:
            return episodes["outcome"].isin(names).to_numpy()

        by_rule = calls_arbiter(cohort.info.arbitration, first == 1, second == 1)
        decided, unassessed = final != NO_READ, (final == 0) & np.asarray(episodes.get("extra_read", NO_READ) != 1)
        found = {
            "screen_detected_but_not_recalled": outcome("screen_detected") & unassessed,
            "assessed_but_not_recalled": outcome("benign", "no_abnormality") & unassessed,
            "normal_but_recalled": outcome("normal") & (final == 1),
            "interval_cancer_but_recalled": outcome("interval") & (final == 1),
            "third_read_without_arbitration": (third != NO_READ) & ~arbitrated,
            "arbitration_against_the_rule": arbitrated != by_rule,
            "final_differs_from_agreed_reads": decided & ~arbitrated & (first == second) & (final != first),
            "final_differs_from_arbiter": decided & arbitrated & (third != NO_READ) & (final != third),
        }
        if cohort.info.arbitration == "none":
            found["flagged_but_not_recalled"] = (first != second) & (final == 0)
    if not cohort.breasts.empty:
        rows = cohort.breasts["episode"].to_numpy()
        breasts, cancers = (np.bincount(rows, counted, len(episodes)) for counted in (None, cohort.breasts["cancer"]))
        found["breasts_differ_from_outcome"] = (breasts > 0) & ((cancers > 0) != episodes["cancer"].to_numpy())
    if not found:
        return {}
    counts = {name: rows.sum() for name, rows in found.items()}
    return {"episodes": np.logical_or.reduce(list(found.values())).sum()} | counts


def _exclusion_flow(cohort: Cohort) -> pd.DataFrame:
    """The first line has the episodes in the files; every later one has those that it takes away."""
    lines = cohort.info.exclusions
    shared = [line for line in lines if line.analysis == "all"]
    kept = np.array([len(cohort.episodes), cohort.episodes["cancer"].sum()])
    remaining = {"all": kept + sum(np.array([line.episodes, line.cancers]) for line in shared)}
    rows = [("all", "All episodes in the files", *remaining["all"], *remaining["all"])]
    for line in (*shared, *(line for line in lines if line.analysis != "all")):
        remaining[line.analysis] = remaining.get(line.analysis, kept) - [line.episodes, line.cancers]
        rows.append((line.analysis, line.reason, line.episodes, line.cancers, *remaining[line.analysis]))
    return pd.DataFrame(rows, columns=["analysis", "reason", "episodes", "cancers", "remaining", "remaining_cancers"])


def _notes(cohort: Cohort, figures: dict[str, Figures]) -> Iterator[Fact]:
    if cohort.info.synthetic:
        yield Fact("data.synthetic")
    if not cohort.info.follow_up:
        yield Fact("data.no_follow_up")
    if "weighted_episodes" in figures["cohort"]:
        yield Fact("data.weighted")
    if cohort.seats == ["recall_1"]:
        yield Fact("data.single_reading")
    if "extra_read" in cohort.episodes:
        yield Fact("data.extra_read")
    if cohort.seats and (undecided := int((cohort.episodes["final_recall"] == NO_READ).sum())):
        shown = "recall_rate" in figures["programme"]
        yield Fact("data.no_final_decision", episodes=Count(undecided), figures_shown=shown)
    if shared := figures["split"].get("clients_in_both"):
        yield Fact("data.clients_in_both_sets", clients=Count(shared))
    if unscored := figures["split"].get("unscored_episodes"):
        yield Fact("data.unscored", episodes=Count(unscored))
    if cohort.info.enriched and cohort.seats:
        yield Fact("data.enriched")
    for score, month in cohort.info.score_shifts.items():
        yield Fact("data.score_shift", score=Name(score), month=Name(month))
    yield from cohort.info.notes


def data_check(cohort: Cohort) -> Tables:
    """The tables `data_check`, `exclusions` and `data_notes`."""
    outcomes, checks = cohort.episodes["outcome"].value_counts(sort=False), cohort.info.checks
    figures = {
        "cohort": _size(cohort),
        "outcomes": outcomes[outcomes > 0].to_dict(),
        "levels": {name: cohort.episodes[column].nunique() for name, column in cohort.groupings.items()},
        "programme": _programme(cohort),
        "split": _split(cohort),
        "contradictions": _contradictions(cohort),
        "linkage": {name.removeprefix(LINKAGE): n for name, n in checks.items() if name.startswith(LINKAGE)},
        "files": {name: count for name, count in checks.items() if not name.startswith(LINKAGE)},
    }
    rows = ({"name": name, "metric": m, "value": v} for name, part in figures.items() for m, v in part.items())
    return {
        "data_check": metric_table(rows),
        "exclusions": _exclusion_flow(cohort),
        "data_notes": notes_table(("data", note) for note in _notes(cohort, figures)),
    }


def check_lines(table: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Each figure of `data_check` as its section's title, its label and its value, which is blank if withheld.

    Kinds of contradiction that do not occur are left out.
    """
    for name, metric, value in table[["name", "metric", "value"]].itertuples(index=False):
        if name == "contradictions" and value == 0 and metric != "episodes":
            continue
        text = f"{value:.2%}" if metric in _PERCENTAGES or metric.endswith("_rate") else f"{value:,.0f}"
        text = text.replace(",", "") if metric in ("first_year", "last_year") else text
        text = f"{1000 * value:.1f} per 1,000" if metric in _PER_THOUSAND else text
        yield _TITLES[name], _LABELS.get(metric, metric.replace("_", " ")), "" if np.isnan(value) else text


def describe_check(tables: Tables) -> str:
    """The data check as text for the terminal, from its tables with the notes already in words."""
    lines = []
    for title, part in groupby(check_lines(tables["data_check"]), key=lambda line: line[0]):
        lines += [title, *(f"  {label:<40}{value:>16}" for _, label, value in part), ""]
    flow = tables["exclusions"]
    labels = [row.reason if row.analysis == "all" else f"{row.reason} ({row.analysis})" for row in flow.itertuples()]
    width = max(40, *map(len, labels))
    lines.append(f"{'Exclusions':<{width + 2}}{'episodes':>12}{'cancers':>10}{'remaining':>12}")
    for label, row in zip(labels, flow.itertuples(), strict=True):
        sign = -1 if row.Index else 1
        lines.append(f"  {label:<{width}}{sign * row.episodes:>12,}{sign * row.cancers:>10,}{row.remaining:>12,}")
    if notes := tables["data_notes"]["note"].tolist():
        lines += [
            "",
            "Notes",
            *(textwrap.fill(note, 100, initial_indent="  - ", subsequent_indent="    ") for note in notes),
        ]
    return "\n".join(lines)
