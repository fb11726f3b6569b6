"""Gather the comparisons of the bundled cohorts, judge them, and set them out as a table and as a page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields

import pandas as pd

from doubleread.config.vocabulary import COUNTRIES
from doubleread.papers.formatted import BLANK, markdown_page, markdown_table, markdown_text, number
from doubleread.papers.reproduction.entries import HELD_OUT, ROLES, Entry
from doubleread.papers.reproduction.frazer import victoria_entries
from doubleread.papers.reproduction.gommers import country_entries
from doubleread.present.footnotes import Cohorts
from doubleread.results import labels

_ROUNDING = 1e-9
_NO_CAUSE = "We know of no cause but chance in rebuilding the cohort: other seeds miss other numbers."
_INTRODUCTION = f"""\
{labels.SYNTHETIC}: the registries are private, so our cohorts are rebuilt from what the papers print.

- **Calibrated** numbers are inputs to that rebuilding, or follow from them. Agreement shows only that it worked.
- **Held out** numbers are predicted, and are the only evidence. They are far from independent of one another.
- **Not reproducible** numbers need data or details that are not public. Ours, where shown, is not judged."""
_VERDICTS = {True: "yes", False: "MISS"}
_BASELINE = (
    "A held-out row of Table 2 of Gommers 2024 is weak evidence if copying the nearest calibrated row does as well. "
    "These are the differences from random pairing; errors are in percentage points."
)


def _within(table: pd.DataFrame, column: str) -> pd.Series:
    """Blank where there is no number or no tolerance."""
    excess = (table[column] - table["published"]).abs() - table["tolerance"]
    return (excess <= _ROUNDING).astype("boolean").mask(excess.isna())


def judged(entries: Iterable[Entry]) -> pd.DataFrame:
    """The entries as rows, with `agrees` and `baseline_agrees`."""
    table = pd.DataFrame(map(asdict, entries), columns=[field.name for field in fields(Entry)])
    table = table.astype(dict.fromkeys(["published", "ours", "tolerance", "baseline", "own_search"], float))
    table.insert(table.columns.get_loc("role") + 1, "agrees", _within(table, "ours"))
    table.insert(table.columns.get_loc("baseline") + 1, "baseline_agrees", _within(table, "baseline"))
    reasons = table.pop("if_missed").astype(object).fillna(table["note"]).fillna(_NO_CAUSE)
    return table.assign(note=table["note"].astype(object).where(table["agrees"].fillna(True), reasons))


def reproduction_table(cohorts: Cohorts, rebuilds: Mapping[str, str]) -> pd.DataFrame:
    """`rebuilds` gives, for each cohort's name, the bundled cohort that it is."""
    parts = []
    for results in cohorts:
        bundled = rebuilds[results.info.name]
        country = bundled in COUNTRIES
        part = judged(country_entries(results, bundled) if country else victoria_entries(results))
        part.insert(0, "paper", "Gommers 2024" if country else "Frazer 2022")
        part.insert(2, "cohort", results.info.name)
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def tally(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group: its published `numbers`, and how many `agree`, `miss` or were `not_compared`."""
    agrees = table["agrees"].astype("boolean")
    counts = {"numbers": 1, "agree": agrees.fillna(False), "miss": ~agrees.fillna(True), "not_compared": agrees.isna()}
    return table[by].assign(**counts).groupby(by, sort=False).sum().astype(int).reset_index()


def role_summary(table: pd.DataFrame) -> pd.DataFrame:
    """The `tally` for each paper and role, from the table as made or as read from its CSV file."""
    papers = list(table["paper"].unique())
    order = {name: place for names in (papers, ROLES) for place, name in enumerate(names)}
    return tally(table, ["paper", "role"]).sort_values(["paper", "role"], key=lambda c: c.map(order), ignore_index=True)


def _figure(value: float) -> str:
    """To four significant digits, but with a whole number in full."""
    if pd.isna(value) or abs(value) >= 1000:
        return number(value)
    return f"{round(value, 6) + 0.0:.4g}".replace("-", "−")


def _rows(table: pd.DataFrame, first: list[str]) -> str:
    shown = table[[*first, "quantity", "role"]].rename(columns=str.capitalize)
    shown = shown.join(table[["published", "ours", "tolerance"]].map(_figure).rename(columns=str.capitalize))
    copied = table["baseline"].map(_figure) + " (" + table["baseline_row"].astype("str") + ")"
    extra = {
        "Agrees": table["agrees"].map(_VERDICTS),
        "Copied row": copied,
        "Copy agrees": table["baseline_agrees"].map(_VERDICTS),
        "Our own search": table["own_search"].map(_figure).where(table["own_search"].notna()),
        "Note": table["note"],
    }
    shown = shown.assign(**{name: column for name, column in extra.items() if column.notna().any()})
    return markdown_table(shown.fillna(BLANK), labels=len(first) + 2)


def baseline_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Our errors and the copied rows' on the held-out differences of Table 2, for TPR and for FPR."""
    rows = table[(table["kind"] == "difference") & table["baseline"].notna()]
    errors = rows[["ours", "baseline"]].sub(rows["published"], axis="index").abs()
    both = errors.join(rows[["agrees", "baseline_agrees"]]).assign(measure=rows["quantity"].str.extract(r": (\w+)")[0])
    return both.groupby("measure", sort=False, as_index=False).agg(
        rows=("ours", "size"),
        ours_agree=("agrees", "sum"),
        copies_agree=("baseline_agrees", "sum"),
        our_mean_error=("ours", "mean"),
        copied_mean_error=("baseline", "mean"),
    )


def _headed(table: pd.DataFrame, labels: int) -> str:
    return markdown_table(table.rename(columns=lambda name: name.replace("_", " ").capitalize()), labels)


def _blocks(table: pd.DataFrame) -> Iterator[str]:
    yield from ("# What reproduces", _INTRODUCTION, "## By role", _headed(role_summary(table), 2))
    yield from ("## Held out", _headed(tally(table[table["role"] == HELD_OUT], ["paper", "source", "kind"]), 3))
    if table["baseline"].notna().any():
        yield from (_BASELINE, _headed(baseline_summary(table).round(3), 1))
    misses = table[~table["agrees"].fillna(True)]
    yield from ("## Misses", _rows(misses, ["cohort", "source"]) if len(misses) else "None.")
    for (paper, cohort), entries in table.groupby(["paper", "cohort"], sort=False):
        yield f"## {paper}: {markdown_text(cohort)}"
        for source, rows in entries.groupby("source"):
            yield from (f"### {source}", _rows(rows, []))


def reproduction_page(table: pd.DataFrame) -> str:
    return markdown_page(_blocks(table))
