"""report.html: one file with its figures inside it."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from doubleread.config.locations import STUDY
from doubleread.present.report.findings import Finding, findings
from doubleread.present.report.views import View, analysis_views, data_views
from doubleread.results.catalogue import FIGURES
from doubleread.results.loaded import CohortResults
from doubleread.sharing.text import safe_source

_TEMPLATES = STUDY / "workflow" / "report"
_SECTIONS = {
    "pairing": ("Pairing", ("advice_notes", "pairing_notes", "reader_notes")),
    "pathways": ("AI pathways", ("pathway_notes",)),
    "scores": ("The AI as a reader", ("score_notes",)),
}


@dataclass(frozen=True)
class Picture:
    caption: str
    source: str


@dataclass(frozen=True)
class Section:
    title: str
    pictures: list[Picture]
    views: list[View]
    notes: list[str]


@dataclass(frozen=True)
class Chapter:
    name: str
    synthetic: bool
    findings: list[Finding]
    sections: list[Section]
    config: str
    digests: dict[str, str]
    seed: int


def pictures(files: Mapping[str, Path], names: Iterable[str]) -> Iterator[Picture]:
    for name in names:
        if name in files:
            source = "data:image/png;base64," + base64.b64encode(files[name].read_bytes()).decode()
            yield Picture((_TEMPLATES / f"{name}.rst").read_text(encoding="utf-8").splitlines()[0], source)


def _notes(results: CohortResults, tables: Iterable[str]) -> list[str]:
    """Each note once, led by the pathways that it concerns."""
    if not (parts := [results.tables[table] for table in tables if results.has(table)]):
        return []
    pathways = set(results.tables["verdicts"]["name"]) if "verdicts" in results.tables else set()
    named = {"cancer": "Cancers", "no_cancer": "Non-cancers", "interaction": "Interaction"}
    named |= {"reader thresholds": "Reader thresholds"} | {name: name for name in pathways}
    return [
        ": ".join(
            filter(None, [", ".join(named[name] for name in part["name"] if name in named), note.replace("`", "")])
        )
        for note, part in pd.concat(parts).groupby("note", sort=False)
    ]


def chapter(shared: CohortResults, figures: Mapping[str, Path], made_from: dict[str, Any]) -> Chapter:
    """One cohort's part of the report, from results that have been through `disclosure.shareable`."""
    config = safe_source(made_from["source"], shared.info.personal_groupings) | made_from["settings"]
    sections = [Section("The data", [], list(data_views(shared, config["min_count"])), _notes(shared, ["data_notes"]))]
    for analysis, (title, notes) in _SECTIONS.items():
        if views := analysis_views(shared, analysis):
            sections.append(Section(title, list(pictures(figures, FIGURES[analysis])), views, _notes(shared, notes)))
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)
    info = shared.info
    return Chapter(info.name, info.synthetic, findings(shared), sections, text, made_from["digests"], config["seed"])


def render(template: str, **content: Any) -> str:
    """A page, with the time of its making in the header."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(content, written=datetime.now().astimezone())
