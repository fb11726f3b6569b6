"""Write results/share/, the list of pseudonyms that stays outside it, and the closing summary of a run."""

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
from doubleread.results.tables import SYNTHETIC_COLUMN, write_table
from doubleread.sharing.disclosure import Rules, reader_pseudonyms, shareable


def _summary(chapters: list[Chapter]) -> Iterator[str]:
    for each in chapters:
        yield each.name + " (synthetic data)" * each.synthetic
        for finding in each.findings:
            yield textwrap.fill(
                finding.headline, 110, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
            )
    yield "\nReport:                 results/share/report.html"
    yield "Tables and figures:     results/<cohort>/ and results/papers/"


def publish(
    cohorts: list[CohortResults],
    rules: Mapping[str, Rules],
    made_from: Mapping[str, dict[str, Any]],
    figure_folders: Iterable[str],
    reproduction: pd.DataFrame | None,
    outputs: Mapping[str, str],
) -> None:
    """Each of `figure_folders` is `<cohort>/<folder>`. `outputs` has the rule's four paths."""
    files = [file for folder in figure_folders for file in Path(folder).glob("[!.]*.png")]
    shared, chapters, codes = [], [], []
    for results in cohorts:
        name = results.info.name
        shared.append(shareable(results, rules[name]))
        figures = {file.stem: file for file in files if file.parents[1].name == name}
        chapters.append(chapter(shared[-1], figures, made_from[name]))
        codes += [(name, *each) for each in reader_pseudonyms(results, rules[name]).items()]
    sheets = stacked(shared)
    if reproduction is not None:
        sheets["reproduction"] = reproduction.assign(**{SYNTHETIC_COLUMN: "synthetic"})
    write_workbook(sheets, outputs["workbook"], any(each.synthetic for each in chapters))
    write_text(
        outputs["report"], render(chapters, None if reproduction is None else compare_with_papers(reproduction, shared))
    )
    write_table(pd.DataFrame(codes, columns=["cohort", "reader", "pseudonym"]), outputs["pseudonyms"])
    write_text(outputs["summary"], "\n".join(_summary(chapters)) + "\n")
