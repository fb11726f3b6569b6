"""Write results/share/ and the closing summary of a run."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from doubleread.present.report.comparison import compare_with_papers
from doubleread.present.report.page import Chapter, chapter, render
from doubleread.present.report.workbook import stacked, write_workbook
from doubleread.results.files import write_text
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import SYNTHETIC_COLUMN
from doubleread.sharing.disclosure import Rules, shareable


def _summary(chapters: list[Chapter]) -> Iterator[str]:
    for each in chapters:
        yield each.name + " (synthetic data)" * each.synthetic
        for finding in each.findings:
            text = " ".join([finding.question, finding.headline, *finding.detail[:2]])
            yield textwrap.fill(text, 110, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
    yield "\nReport:                 results/share/report.html"
    yield "Reader audit (private): results/private/readers.html"
    yield "Tables and figures:     results/<cohort>/ and results/papers/"


def publish(
    cohorts: list[CohortResults],
    rules: Mapping[str, Rules],
    made_from: Mapping[str, dict[str, Any]],
    versions: Mapping[str, str],
    figure_folders: Iterable[str],
    reproduction: tuple[pd.DataFrame, pd.DataFrame] | None,
    outputs: Mapping[str, str],
) -> None:
    """Each of `figure_folders` is `<cohort>/<folder>`. `reproduction` is that table and its summary by role."""
    files = [file for folder in figure_folders for file in Path(folder).glob("[!.]*.png")]
    shared, chapters = [], []
    for results in cohorts:
        name = results.info.name
        shared.append(shareable(results, rules[name]))
        figures = {file.stem: file for file in files if file.parents[1].name == name}
        chapters.append(chapter(shared[-1], figures, made_from[name]))
    sheets = stacked(shared)
    if reproduction is not None:
        sheets["reproduction"] = reproduction[0].assign(**{SYNTHETIC_COLUMN: "synthetic"})
    write_workbook(sheets, outputs["workbook"], any(each.synthetic for each in chapters))
    comparison = compare_with_papers(*reproduction, shared) if reproduction else None
    write_text(outputs["report"], render("report.html.j2", chapters=chapters, comparison=comparison, versions=versions))
    write_text(outputs["summary"], "\n".join(_summary(chapters)) + "\n")
