"""tables.xlsx: a sheet for each shared table, with the cohorts one below the other."""

import math
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import xlsxwriter

from doubleread.present.names import pathway_name
from doubleread.results import labels
from doubleread.results.catalogue import TABLES
from doubleread.results.files import atomic
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import SYNTHETIC_COLUMN, Row, Tables, fact_columns
from doubleread.words import worded


def stacked(cohorts: Iterable[CohortResults]) -> Tables:
    """Each table of all the cohorts, with all their notes in one."""
    sheets: dict[str, list[Row]] = {}
    for results in cohorts:
        origin = {"cohort": results.info.name, SYNTHETIC_COLUMN: "synthetic" if results.info.synthetic else "extract"}
        for name, table in worded(results.tables).items():
            if not TABLES[name].for_figures and not table.empty:
                columns, rows = list(table), sheets.setdefault("notes" if fact_columns(name) else name, [])
                rows += [origin | dict(zip(columns, row, strict=True)) for row in table.to_numpy(object).tolist()]
    return {name: pd.DataFrame(rows) for name, rows in sheets.items()}


def write_workbook(tables: Tables, path: str | Path, synthetic: bool) -> None:
    """Text is always written as text, never as a formula or a link."""
    with atomic(path) as scratch, xlsxwriter.Workbook(scratch, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        about = book.add_worksheet("about")
        lines = [
            "The tables behind report.html. Rates are fractions.",
            "Differences are against random pairing, or against the current pathway.",
            "No row is about one reader. Figures for a whole cohort, or its development or test set, are exact.",
            "Other counts are rounded to multiples of the config's min_count, and a blank count is under it.",
            "In subgroups, rates come from rounded counts, with wider intervals, and small levels are left out.",
            "In subgroup_cancers, each count lies between its _min and its _max. A blank is withheld.",
        ]
        if synthetic:
            lines.append(f"Rows marked `synthetic` are: {labels.SYNTHETIC.lower()}.")
        if "verdicts" in tables:
            lines += [
                f"The report's name for {name}: {pathway_name(name)}" for name in tables["verdicts"]["name"].unique()
            ]
        about.write_column(0, 0, lines)
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            for column, header in enumerate(table):
                cells = table[header].tolist()
                sheet.write_string(0, column, header, bold)
                for row, cell in enumerate(cells, 1):
                    if isinstance(cell, bool):
                        sheet.write_boolean(row, column, cell)
                    elif isinstance(cell, str) or math.isinf(cell):
                        sheet.write_string(row, column, str(cell))
                    elif not math.isnan(cell):
                        sheet.write_number(row, column, cell)
                longest = max(len(cell) for cell in (header, *cells) if isinstance(cell, str))
                sheet.set_column(column, column, min(60, max(12, longest + 3)))
