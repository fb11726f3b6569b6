"""report.html: one file with its figures inside it."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import TEMPLATES, Block, Picture, Points, Table, anchor, render, words
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.live import status
from doubleread.present.footnotes import title
from doubleread.present.names import family, pathway_name
from doubleread.present.options import PAPERS, pathway_options
from doubleread.present.report import choice, views
from doubleread.present.report.alt_text import ALT_TEXT
from doubleread.present.report.cohort import flow_of, table_one
from doubleread.present.report.findings import findings, readers_who_stand_out
from doubleread.present.report.methods import methods_paragraphs
from doubleread.results.loaded import CohortResults, advised_pathways

# These notes are about tables that the page lacks, or say what the page says in its own place. The workbook has them.
_NOT_NOTED = {
    *("interaction_skipped", "reader_thresholds_skipped", "pooled_threshold", "like_a_trial", "locked_on_test_set"),
    *("nobody_to_stand_in", "no_arbitration_recorded", "enriched", "no_score_to_try", "scores.no_point"),
    *("variation_between_pairs", "flags_are_no_recalls", "matched_on_flags", "readers.other_estimator"),
    *("readers.state_blind", "readers.sigma_at_bound", "data.synthetic", "data.single_reading"),
}
_REPLAY = (
    "Every figure here comes from replaying past reads. Readers may read differently alone, or once they see an AI's "
    "marks, and only a prospective study can show that."
)


class Section(NamedTuple):
    title: str
    blocks: list[Block]
    anchor: str


def pictures(results: CohortResults, files: Mapping[str, Path], names: Iterable[str]) -> Iterator[Picture]:
    for name in names:
        if name in files:
            source = "data:image/png;base64," + base64.b64encode(files[name].read_bytes()).decode()
            caption = (TEMPLATES / f"{name}.rst").read_text(encoding="utf-8").splitlines()[0]
            yield Picture(caption, ALT_TEXT[name](results), source)


def _notes(results: CohortResults, *tables: str) -> Points:
    """Each note once, unless an answer's reason has it. Of those on single pathways, only an advised pathway's."""
    pathways = set(results.tables["verdicts"]["name"]) if "verdicts" in results.tables else set()
    named = {"cancer": "Cancers", "no_cancer": "Healthy women", "assumption": "The pairing analysis"}
    named |= {name: pathway_name(name) for name in advised_pathways(results)}
    said = {fact for reason in results.tables["recommendation"]["reason"] for fact in reason}
    concerns: dict[str, list[str]] = {}
    for table in filter(results.has, tables):
        for name, note in results.tables[table][["name", "note"]].to_numpy():
            if note.kind not in _NOT_NOTED and note not in said and (name in named or name not in pathways):
                concerns.setdefault(words(note), []).extend([named[name]] if name in named else [])
    return Points("Notes", [(", ".join(names), note) for note, names in concerns.items()])


def _on_every_option(results: CohortResults) -> str:
    level = results.tables["verdicts"]["confidence"].iloc[0]
    if not results.has("evidence"):
        return f"Changes in percent of today's, with {level:.0%} intervals."
    about = (
        f"Changes in percent of today's, on the least favourable assumptions that were tried, with the {level:.0%} "
        "intervals that the rule used. A verdict names the plainest failure, so “Not worthwhile” does not mean safe."
    )
    if results.has("ladder", "development"):
        about += " Ladders are judged on all episodes and the others on the test set, so their margins differ a little."
    return about


def _unseen(results: CohortResults, options: pd.DataFrame) -> Points:
    """What a replay cannot see, with what the trial of any pathway like one of the `options` found."""
    alike: dict[str, dict[str, None]] = {}
    for name, note in results.tables["pathway_notes"][["name", "note"]].to_numpy():
        if note.kind == "like_a_trial" and name in options.index:
            alike.setdefault(note.fields["trial"], {})[pathway_name(family(name))] = None
    points = [("", _REPLAY)]
    for trial, (first, *others) in alike.items():
        label = f"{first}, and {len(others)} more" if others else first
        points.append((label, words(Fact("like_a_trial", trial=trial, closing=False))))
    points += [("", words(Fact("like_a_trial", trial=None)))] if alike else []
    return Points("What a replay cannot see", points)


def _is_empty(block: Block) -> bool:
    if isinstance(block, Points):
        return not (block.points or block.headline)
    return isinstance(block, Table) and not block.rows


class Chapter:
    """A cohort's part of the report, from results that have been through `disclosure.shareable`.

    What is `for_papers` goes into the part on the papers.
    """

    def __init__(self, shared: CohortResults, figures: Mapping[str, Path], made_from: dict[str, Any]) -> None:
        self.results, self.answers, self.figures = shared, Answers(shared), figures
        self.config, self.digests = made_from["source"] | made_from["settings"], made_from["digests"]
        self.name, self.synthetic = shared.info.name, shared.info.synthetic
        self.title, self.anchor = title(shared), anchor(self.name)
        options = pathway_options(shared) if shared.has("choices") else None
        self.findings = findings(self.answers)
        self.sections = list(self._sections(options))
        self.for_papers = [] if options is None else list(self._for_papers(options[options["group"] == PAPERS]))

    def _sections(self, options: pd.DataFrame | None) -> Iterator[Section]:
        has, live, switch = self.results.has, "alarms" in self.results.tables, "switch" in self.answers.rows
        on_pathways = "What the past records show of each pathway" if live else "Where should an AI go?"
        parts: dict[str, tuple[str, Iterable[Block]]] = {
            "monitoring": ("Since go-live", self._monitoring() if live else ()),
            "questions": ("The decision at hand", [choice.switch_choice(self.answers)] if switch else ()),
            "pathways": (on_pathways, () if options is None else self._pathways(options)),
            "groups": ("Is any group harmed?", self._groups() if has("subgroup_cancers") else ()),
            "scores": ("How good is the AI alone?", self._scores() if has("ai_reader") else ()),
            "pairs": ("Who should read with whom?", self._pairing() if has("pairing_advice") else ()),
            "data": ("The data", self._data()),
            "methods": ("Methods", [Points("", methods_paragraphs(self.results, self.config))]),
        }
        for topic, (heading, blocks) in parts.items():
            if filled := [block for block in blocks if not _is_empty(block)]:
                yield Section(heading, filled, anchor(self.name, topic))

    def _picture(self, name: str) -> Iterator[Picture]:
        return pictures(self.results, self.figures, [name])

    def _monitoring(self) -> Iterator[Block]:
        results = self.results
        yield views.alarms_view(results) if results.has("alarms") else Points("", [("", status(results))])
        yield from self._picture("monitoring")
        yield _notes(results, "monitoring_notes")

    def _pathways(self, options: pd.DataFrame) -> Iterator[Block]:
        results, answers = self.results, self.answers
        asked = [question for question in choice.advised_on(answers) if question not in ("switch", "pairing")]
        choices = [choice.pathway_choice(answers, question, options) for question in asked]
        yield from choices[:1]
        yield from self._picture("ladder")
        yield from choices[1:]
        if len(rivals := options[options["group"] != PAPERS]):
            yield views.options_view(rivals, "Every pathway against today's reading", _on_every_option(results))
            yield from self._picture("pathways")
            yield views.definitions(results, rivals, self.config["pathways"])
            yield _unseen(results, rivals)
        yield from (views.accuracy_view(results), views.thresholds_view(results))
        if "switch" not in answers.rows:  # its answer compares the scores
            yield views.vendors_view(results)
        yield views.locked_view(results)
        yield _notes(results, "pathway_notes")

    def _groups(self) -> Iterator[Block]:
        yield views.groups_view(self.answers)
        yield from self._picture("subgroups")

    def _scores(self) -> Iterator[Block]:
        yield from self._picture("ai_reader")
        yield views.areas_view(self.results)
        yield _notes(self.results, "score_notes")

    def _pairing(self) -> Iterator[Block]:
        yield choice.pairing_choice(self.answers, self.config)
        yield views.pairing_view(self.results)
        yield from self._picture("pairing_advice")
        notes = _notes(self.results, "advice_notes", "reader_notes")
        if self.results.has("funnel_summary"):
            notes.points.append(("", readers_who_stand_out(self.results)))
        yield notes

    def _data(self) -> Iterator[Block]:
        yield flow_of(self.results, self.config["min_count"])
        yield table_one(self.results, self.config["min_count"])
        yield _notes(self.results, "data_notes")

    def _for_papers(self, options: pd.DataFrame) -> Iterator[Block]:
        if len(options):
            about = (
                "Changes in percent of today's, each with its own interval. These take an arbiter who knows the "
                "outcome, or count every newly flagged cancer as found. That flatters them, so they get no verdict, "
                "and cannot be compared with the pathways that were judged."
            )
            heading = f"{self.title}: pathways on the papers' assumptions"
            yield views.options_view(options, heading, about, verdicts=False)
            yield views.definitions(self.results, options, self.config["pathways"])
            yield _unseen(self.results, options)


def report_page(chapters: list[Chapter], comparison: list[Block], versions: Mapping[str, str]) -> str:
    """The `comparison` is that of the bundled cohorts with the papers."""
    return render("report.html.j2", chapters=chapters, comparison=comparison, versions=versions)
