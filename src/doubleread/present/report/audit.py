"""results/private/readers.html: the reader audit, with real names. It is made from results that are not shared."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubleread.present.blocks import render
from doubleread.present.report.page import pictures
from doubleread.results.catalogue import READER_FIGURES
from doubleread.results.files import write_text
from doubleread.results.loaded import CohortResults
from doubleread.results.specs import CLEAR_SHORTFALL, NOT_JUDGED

_HIDDEN_SHORTFALL = 0.25  # the page points out the readers who could miss this share of their cancers with no mark
_FUNNELS = ("funnel", "single_funnel")


@dataclass(frozen=True)
class Tally:
    """The cancers, or women, that a reader flagged and was expected to. They are whole numbers, so that they add up."""

    flagged: int
    expected: int
    mark: str

    @property
    def excess(self) -> int:
        return self.flagged - self.expected

    @property
    def share(self) -> float:
        return self.excess / max(self.expected, 1)


def _tallies(row: Mapping[Any, Any]) -> dict[str, Tally]:
    """A reader's flags of cancers, of all women, and of women without cancer. The last two share their mark."""

    def tally(metric: str) -> Tally:
        count = row[f"{metric}_count"]
        return Tally(round(count), round(count - row[f"{metric}_excess"]), row[f"{metric}_mark"])

    found, women = tally("detection_rate"), tally("recall_rate")
    needless = Tally(women.flagged - found.flagged, max(women.expected - found.expected, 0), women.mark)
    return {"found": found, "women": women, "needless": needless}


def _by_concern(readers: list[dict[Any, Any]]) -> dict[str, list[dict[Any, Any]]]:
    """Each marked reader once, under the gravest concern that they raise. The largest difference comes first."""
    concerns = {
        "misses": ("found", "low"),
        "many": ("women", "high"),
        "few": ("women", "low"),
        "finds": ("found", "high"),
    }
    groups = {}
    for concern, (tally, side) in concerns.items():
        marked = [reader for reader in readers if reader[tally].mark == side]
        groups[concern] = sorted(marked, key=lambda reader: -abs(reader[tally].share))
        readers = [reader for reader in readers if reader[tally].mark != side]
    return groups


def _audit(whole: CohortResults, files: list[Path]) -> dict[str, Any]:
    """What the page says of one cohort."""
    results = whole.as_audit()
    readers = [row | _tallies(row) for row in results.tables["reader_audit"].to_dict("records")]
    unmarked = [reader for reader in readers if reader["found"].mark == "within"]
    figures = {file.stem: file for file in files if file.parents[1].name == results.info.name}
    return {
        "cohort": results.info,
        "alone": results is not whole,
        "weighted": any(reader["women"].flagged != reader["recalls"] for reader in readers),
        "readers": readers,
        "marked": _by_concern(readers),
        "not_judged": [reader for reader in readers if NOT_JUDGED in (reader["found"].mark, reader["women"].mark)],
        "too_few": {reader["reader"] for reader in unmarked if reader["detection_rate_visible"] > _HIDDEN_SHORTFALL},
        "summary": results.tables["funnel_summary"].set_index("metric").to_dict("index"),
        "typical": results.tables["funnel"].groupby("metric")["typical"].first().to_dict(),
        "level": results.tables["funnel"]["confidence"].iloc[0],
        "funnels": list(pictures(results, figures, _FUNNELS)),
        "pictures": list(pictures(results, figures, [name for name in READER_FIGURES if name not in _FUNNELS])),
    }


def write_audit(cohorts: Iterable[CohortResults], figures: Iterable[str], path: str | Path) -> None:
    """Each of `figures` is `<cohort>/figures/<figure>.png`."""
    files = [Path(figure) for figure in figures]
    audits = [_audit(results, files) for results in cohorts if results.as_audit().has("reader_audit")]
    write_text(path, render("readers.html.j2", audits=audits, clear=CLEAR_SHORTFALL, hidden=_HIDDEN_SHORTFALL))
