"""The whole pathway analysis of one cohort: choose on the development set, judge on the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.cohort import Cohort
from doubleread.config.settings import Interaction, PathwaySettings
from doubleread.config.vocabulary import KeptReader
from doubleread.errors import InputError
from doubleread.pathways.arbiter import arbiter_notes, arbiter_tables
from doubleread.pathways.breakdown import decisions_table, runs_table
from doubleread.pathways.detection import detection_table, with_kinds
from doubleread.pathways.engine import Plan, Replay, replay
from doubleread.pathways.inference import metric_rows
from doubleread.pathways.interaction import SINGLE_WITH_AI, interaction_table
from doubleread.pathways.operating_points import operating_point_tables, tuning_notes
from doubleread.pathways.reader_thresholds import reader_threshold_tables
from doubleread.pathways.records import Programme, Sample
from doubleread.pathways.subgroups import subgroup_table
from doubleread.pathways.thresholds import Scores
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.tables import Tables, metric_table, notes_table
from doubleread.stats.streams import stream

_NO_FOLLOW_UP = (
    "The cohort has no follow-up, so every sensitivity is relative to the programme's own: a cancer that it missed "
    "is not known, and a pathway that flags one is charged with a false recall."
)


def _interaction(
    sample: Sample,
    plans: dict[str, Plan],
    tuned: dict[str, Tuned],
    tuner: Tuner,
    scores: dict[str, Scores],
    settings: Interaction,
) -> pd.DataFrame:
    if settings.threshold is not None:
        opinions = {name: each.score > settings.threshold for name, each in scores.items()}
    elif tuner.ready:
        level = np.array([tuner.mean_reader_specificity()])
        opinions = {name: each.bands(tuner.lookup(name).at_specificity(level)) for name, each in scores.items()}
    else:
        return interaction_table(sample, {}, {}, settings.p)
    alone = {SINGLE_WITH_AI if len(scores) == 1 else f"{SINGLE_WITH_AI}@{name}": name for name in scores}
    score_of = alone | {name: tuned[name].score for name in plans}
    plans = dict.fromkeys(alone, Plan.everywhere("single", len(sample.pattern))) | plans
    return interaction_table(sample, plans, {name: opinions[score_of[name]] for name in plans}, settings.p)


def _score_comparison(replayed: Replay, first: str, settings: PathwaySettings) -> pd.DataFrame:
    """Each pathway with each further AI score, against the same pathway with the `first`."""
    bases = {name: f"{name.partition('@')[0]}@{first}" for name in replayed.pathways}
    return metric_table(
        row
        for name, base in bases.items()
        if base != name and base in replayed.effects
        for row in metric_rows(replayed, name, settings.inference.level, settings.costs, base=base)
    )


def _notes(
    cohort: Cohort, tuner: Tuner, tuned: dict[str, Tuned], replayed: Replay, settings: PathwaySettings
) -> Iterator[tuple[str, str]]:
    if not cohort.info.follow_up:
        yield "follow-up", _NO_FOLLOW_UP
    if not tuner.ready and settings.interaction.threshold is None:
        yield "interaction", "Skipped: it needs a development set with cancers, or interaction.threshold."
    if not (tuner.ready and len(cohort.reads)):
        yield "reader thresholds", "Skipped: they need reader ids, and a development set with cancers."
    for name in replayed.pathways:
        yield from ((name, note) for note in arbiter_notes(replayed, name, tuned[name]))


def analyse_pathways(cohort: Cohort, settings: PathwaySettings, kept_reader: KeptReader = "first") -> Tables:
    """Every table of the stage `pathways`."""
    development, test = cohort.split()
    if test["cancer"].all() or not test["cancer"].any():
        raise InputError(f"{cohort.info.name}: the test set needs both cancers and non-cancers. Change `development`.")
    programme, inference = Programme(cohort.info.arbitration, kept_reader), settings.inference

    def rng(step: str) -> np.random.Generator:
        return stream(settings.seed, cohort.info.name, step)

    tuner = Tuner(development, programme, settings.tuning, settings.costs)
    tuned = tuner.tune_all(settings.pathways, cohort.scores)
    sample, scores = Sample.of(test, programme), {name: Scores.of(test, name) for name in cohort.scores}
    plans = {name: each.plan(scores[each.score]) for name, each in tuned.items() if not each.obstacle}
    replayed = replay(sample, plans, inference.bootstrap, rng("pathways"))
    rows = [row for name in replayed.effects for row in metric_rows(replayed, name, inference.level, settings.costs)]
    by_kind = replayed
    if (test["outcome"] == "cancer").any():
        by_kind = replay(Sample.of(with_kinds(test), programme), plans, inference.bootstrap, rng("kinds of cancer"))
    groups = {group: test[column] for group, column in cohort.groupings.items()}
    notes = [*tuning_notes(tuner, tuned, test), *_notes(cohort, tuner, tuned, replayed, settings)]
    return {
        "pathways": metric_table(rows),
        **arbiter_tables(replayed, tuned, inference),
        **operating_point_tables(tuner, tuned, test, replayed),
        "score_comparison": _score_comparison(replayed, cohort.scores[0], settings),
        "detection": detection_table(replayed, by_kind, tuned, settings.detection.found_share, inference.level),
        "interaction": _interaction(sample, plans, tuned, tuner, scores, settings.interaction),
        "subgroups": subgroup_table(sample, plans, replayed, groups, inference, rng("subgroups")),
        **reader_threshold_tables(cohort, tuner, tuned, test, inference, rng("reader thresholds")),
        "decisions": decisions_table(replayed),
        "pathway_runs": runs_table(replayed, inference.level, rng("runs")),
        "pathway_notes": notes_table(notes),
    }
