"""Write results/share/ and the closing summary of a run."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from doubleread.present.brief.answers import Answers
from doubleread.present.brief.live import status
from doubleread.present.brief.page import brief_page
from doubleread.present.report.comparison import compare_with_papers
from doubleread.present.report.findings import side_findings
from doubleread.present.report.page import Chapter, report_page
from doubleread.present.report.workbook import stacked, write_workbook
from doubleread.results import labels
from doubleread.results.alarms import alarms_in
from doubleread.results.files import write_text
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import SYNTHETIC_COLUMN
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say
from doubleread.words.numbers import listed

_MOST_LINES = 5


def _heading(results: CohortResults) -> str:
    return f"{results.info.name} (synthetic data)" if results.info.synthetic else results.info.name


def alarm_lines(results: CohortResults) -> Iterator[str]:
    """For the terminal, so from the programme's own tables, with its devices' and groups' names."""
    if not results.has("alarms"):
        return
    alarms, name = alarms_in(results.tables["alarms"]), results.info.name
    where = _heading(results)
    for alarm in alarms[:_MOST_LINES]:
        yield f"ALARM{'' if alarm.ongoing else ' (past)'}, {where}: {say(alarm.message)}"
    if len(alarms) > _MOST_LINES:
        women = list(dict.fromkeys(say(alarm.women) for alarm in alarms[_MOST_LINES:] if alarm.women))
        about = f" They include alarms for {listed(women)}." if women else ""
        yield f"ALARM, {where}: {len(alarms) - _MOST_LINES} more are in results/{name}/tables/alarms.csv.{about}"


def _last_lines(results: CohortResults) -> Iterator[str]:
    if "alarms" in results.tables:  # what is live needs no advice to bring it in
        yield f"Since go-live: {status(results)}"
        return
    said = set()
    for row in Answers(results).rows.values():
        if row.choice not in said or row.question in ("capacity", "pairing"):
            yield f"{labels.QUESTIONS[row.question]} {say(row.reason[:3])}"
        said.add(row.choice)
    yield from (f"{finding.question} {finding.headline}" for finding in side_findings(results))


def _wrapped(text: str, first: str = "") -> str:
    return textwrap.fill(text, 110, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False)


def _summary(cohorts: list[CohortResults], papers: bool) -> Iterator[str]:
    for results in cohorts:
        yield _heading(results)
        for text in _last_lines(results):
            yield _wrapped(text, "  - ")
    only = cohorts[0].info.name if len(cohorts) == 1 else "<cohort>"
    yield f"\nBrief for the board:    results/share/brief-{only}.html"
    yield "Report:                 results/share/report.html"
    yield "Reader audit (private): results/private/readers.html"
    yield f"Tables and figures:     results/{only}/" + (" and results/papers/" if papers else "")


@pd.option_context("mode.string_storage", "python")  # the tables are many and small, and Arrow is slow on those
def publish(
    cohorts: list[CohortResults],
    rules: Mapping[str, SharingRules],
    made_from: Mapping[str, dict[str, Any]],
    versions: Mapping[str, str],
    figure_folders: Iterable[str],
    reproduction: tuple[pd.DataFrame, pd.DataFrame] | None,
    outputs: Mapping[str, str],
    papers: bool = False,
) -> None:
    """Each of `figure_folders` is `<cohort>/<folder>`. `reproduction` is that table and its summary by role."""
    files = [file for folder in figure_folders for file in Path(folder).glob("[!.]*.png")]
    shared, chapters = [], []
    for number, results in enumerate(cohorts):
        name = results.info.name
        shared.append(shareable(results, rules[name]))
        figures = {file.stem: file for file in files if file.parents[1].name == name}
        chapters.append(Chapter(shared[-1], figures, made_from[name]))
        write_text(outputs[f"brief_{number}"], brief_page(shared[-1], made_from[name]["settings"]))
    sheets = stacked(shared)
    if reproduction is not None:
        sheets["reproduction"] = reproduction[0].assign(**{SYNTHETIC_COLUMN: "synthetic"})
    write_workbook(sheets, outputs["workbook"], any(chapter.synthetic for chapter in chapters))
    comparison = compare_with_papers(*reproduction, shared) if reproduction else []
    write_text(outputs["report"], report_page(chapters, comparison, versions))
    alarms = [_wrapped(line) + "\n" for results in cohorts for line in alarm_lines(results)]
    write_text(outputs["summary"], "\n".join([*alarms, *_summary(shared, papers)]) + "\n")
