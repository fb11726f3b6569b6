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
from doubleread.pathways.costs import Workload, first_score, with_costs
from doubleread.pathways.detection import detection_table
from doubleread.pathways.engine import CURRENT, Plan, Replay, replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.interaction import SINGLE_WITH_AI, interaction_table
from doubleread.pathways.metrics import METRICS
from doubleread.pathways.operating_points import operating_point_tables, tuning_notes
from doubleread.pathways.reader_thresholds import reader_threshold_tables
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import SINGLE
from doubleread.pathways.sample import Sample
from doubleread.pathways.subgroups import subgroup_table
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.tables import Tables, metric_table, notes_table
from doubleread.scores.thresholds import Scores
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
    plans = dict.fromkeys(alone, Plan.everywhere(SINGLE, len(sample))) | plans
    return interaction_table(sample, plans, {name: opinions[score_of[name]] for name in plans}, settings.p)


def _compared(replayed: Replay, bases: dict[str, str]) -> pd.DataFrame:
    """Every metric of each pathway, against its base."""
    courses = {name: replayed.course(name) for name in replayed.plans}
    comparisons = {name: Comparison(courses[name], courses[base], replayed.level) for name, base in bases.items()}
    return metric_table(row for name, each in comparisons.items() for row in each.rows(name, METRICS.values()))


def _notes(cohort: Cohort, ready: bool, stated_opinion: bool, replayed: Replay) -> Iterator[tuple[str, str]]:
    if not cohort.info.follow_up:
        yield "follow-up", _NO_FOLLOW_UP
    if not ready and not stated_opinion:
        yield "interaction", "Skipped: it needs a development set with cancers, or interaction.threshold."
    if not (ready and len(cohort.reads)):
        yield "reader thresholds", "Skipped: they need reader ids, and a development set with cancers."
    for name in replayed.pathways:
        yield from ((name, note) for note in arbiter_notes(replayed, name))


def uncosted_pathways(cohort: Cohort, settings: PathwaySettings, kept_reader: KeptReader) -> tuple[Tables, Workload]:
    """Every table on the pathways but for its costs, and what `with_costs` needs to add those.

    Of `settings.costs`, only a search for the lowest cost takes notice.
    """
    development, test = cohort.split()
    if test["cancer"].all() or not test["cancer"].any():
        raise InputError(f"{cohort.info.name}: the test set needs both cancers and non-cancers. Change `development`.")
    programme, tuning = Programme(cohort.info.arbitration, kept_reader), settings.tuning
    replicates, level = settings.inference.bootstrap, settings.inference.level

    def rng(step: str) -> np.random.Generator:
        return stream(settings.seed, cohort.info.name, step)

    tuner = Tuner(development, programme, tuning.device_min_episodes, settings.costs)
    tuned = tuner.tune_all(settings.pathways, cohort.scores)
    sample, scores = Sample.of(test, programme), {name: Scores.of(test, name) for name in cohort.scores}
    plans = {name: each.plan(scores[each.score]) for name, each in tuned.items() if not each.obstacle}
    replayed = replay(sample, plans, replicates, rng("pathways"), level)
    firsts = {name: first_score(name, list(tuned)) for name in plans}
    groups = {group: test[column] for group, column in cohort.groupings.items()}
    notes = _notes(cohort, tuner.ready, settings.interaction.threshold is not None, replayed)
    tables = {
        "pathways": _compared(replayed, dict.fromkeys(replayed.plans, CURRENT)),
        **arbiter_tables(replayed, {name: each.obstacle for name, each in tuned.items()}, settings.inference.margins),
        **operating_point_tables(tuner, tuned, test, replayed),
        "score_comparison": _compared(replayed, {name: to for name, to in firsts.items() if name != to in plans}),
        "detection": detection_table(replayed, settings.detection.found_share),
        "interaction": _interaction(sample, plans, tuned, tuner, scores, settings.interaction),
        "subgroups": subgroup_table(sample, replayed, groups, rng("subgroups")),
        **reader_threshold_tables(
            cohort, tuner, tuned, test, tuning.reader_prior_cancers, replicates, level, rng("reader thresholds")
        ),
        "decisions": decisions_table(replayed),
        "pathway_runs": runs_table(replayed, rng("runs")),
        "pathway_notes": notes_table([*tuning_notes(tuner, tuned, test), *notes]),
    }
    with_ai = [name for name, plan in plans.items() if len(plan.routes) > 1 or plan.routes[0].vote is not None]
    return tables, Workload({name: replayed.course(name).totals for name in replayed.plans}, with_ai)


def analyse_pathways(cohort: Cohort, settings: PathwaySettings, kept_reader: KeptReader = "first") -> Tables:
    """Every table on the pathways."""
    tables, workload = uncosted_pathways(cohort, settings, kept_reader)
    return tables | with_costs(tables, workload, settings.costs, settings.inference.level)
