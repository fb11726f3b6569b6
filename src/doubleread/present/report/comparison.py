"""The report's comparison of the bundled cohorts with the papers."""

import pandas as pd

from doubleread.present.report.findings import arbiter_sentence
from doubleread.present.report.page import Section
from doubleread.present.report.views import View
from doubleread.results.loaded import CohortResults

_HEADLINE = "replacement_system_published"


def _view(title: str, about: str, table: pd.DataFrame, folded: bool = False) -> View:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        return str(value)

    header = [column.replace("_", " ").capitalize() for column in table]
    return View(title, about, header, [list(map(cell, row)) for row in table.itertuples(index=False)], folded)


def compare_with_papers(numbers: pd.DataFrame, by_role: pd.DataFrame, cohorts: list[CohortResults]) -> Section:
    """`numbers` has each published number beside ours, and `by_role` how many agree."""
    sentences = [
        f"The headline of Frazer 2022, on {results.info.name}. {arbiter_sentence(results, _HEADLINE)}"
        for results in cohorts
        if results.info.synthetic and results.has("tipping") and _HEADLINE in set(results.tables["tipping"]["name"])
    ]
    columns = ["paper", "source", "cohort", "quantity", "published", "ours", "tolerance", "role", "agrees"]
    shown = numbers[columns].assign(agrees=numbers["agrees"].map({True: "yes", False: "no"}))
    views = [
        _view("By role", "Only the held-out numbers are evidence; the calibrated ones were inputs.", by_role),
        _view(
            "Misses", "Published numbers that ours do not match within the tolerance.", shown[shown["agrees"] == "no"]
        ),
        _view("Every published number", "", shown, folded=True),
    ]
    return Section("Comparison with the papers", [], [view for view in views if view.rows], sentences)
