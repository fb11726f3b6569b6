"""The report's comparison of the bundled cohorts with the papers."""

import pandas as pd

from doubleread.present.blocks import Block, Points, Table
from doubleread.present.footnotes import title
from doubleread.results.loaded import CohortResults
from doubleread.words.numbers import change

_HEADLINE = "replacement_system_published"


def _view(heading: str, about: str, table: pd.DataFrame) -> Table:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        return str(value)

    header = [column.replace("_", " ").capitalize() for column in table]
    return Table(heading, about, header, [list(map(cell, row)) for row in table.itertuples(index=False)])


def _headline(results: CohortResults) -> str:
    rows = results.tables["arbiter"].set_index(["name", "metric"])

    def under(arbiter: str) -> str:
        changes = (change(rows.loc[f"{_HEADLINE}/{arbiter}", metric], 1) for metric in ("sensitivity", "specificity"))
        return "sensitivity changes by {} points and specificity by {}".format(*changes)

    return (
        f"The headline of Frazer 2022, on {title(results)}, leaves "
        f"{rows.loc[(f'{_HEADLINE}/modelled', 'imputed_share'), 'value']:.0%} of decisions to an arbiter who was never "
        f"asked. Under the modelled arbiter, {under('modelled')}. Under the paper's, {under('by_outcome')}."
    )


def compare_with_papers(numbers: pd.DataFrame, by_role: pd.DataFrame, cohorts: list[CohortResults]) -> list[Block]:
    """`numbers` has each published number beside ours, and `by_role` how many agree."""
    sentences = [
        _headline(results)
        for results in cohorts
        if results.has("arbiter")
        and results.info.synthetic
        and {f"{_HEADLINE}/modelled", f"{_HEADLINE}/by_outcome"} <= set(results.tables["arbiter"]["name"])
    ]
    misses = numbers[numbers["agrees"].isin([False])].rename(columns={"note": "reason"})
    views = [
        _view("By role", "Only the held-out numbers are evidence; the calibrated ones were inputs.", by_role),
        _view(
            "Misses",
            "Published numbers that ours do not match within the tolerance.",
            misses[["quantity", "paper", "source", "cohort", "published", "ours", "reason"]],
        ),
    ]
    said = [
        "The papers' registries are private, so the bundled cohorts are rebuilt from their printed numbers.",
        *sentences,
    ]
    return [Points("", [("", sentence) for sentence in said]), *(view for view in views if view.rows)]
