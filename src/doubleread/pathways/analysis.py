"""The whole pathway analysis of one cohort: choose on the development set, judge on the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.cohort import NO_SCORE
from doubleread.config.settings import PathwaySettings
from doubleread.facts import Fact
from doubleread.pathways.arbiter import arbiter_notes, arbiter_tables, extra_read_notes
from doubleread.pathways.arbiter_fit import arbiter_fit_tables
from doubleread.pathways.breakdown import bands_table, decisions_table, runs_table
from doubleread.pathways.costs import Workload, with_costs
from doubleread.pathways.detection import detection_table
from doubleread.pathways.engine import CURRENT, Plan, Replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.interaction import SINGLE_WITH_AI, interaction_table
from doubleread.pathways.judging import Judged
from doubleread.pathways.metrics import METRICS
from doubleread.pathways.operating_points import operating_point_tables, thresholds_table, tuning_notes
from doubleread.pathways.reader_thresholds import reader_threshold_tables
from doubleread.pathways.routes import SINGLE
from doubleread.pathways.sample import Sample
from doubleread.pathways.subgroups import subgroup_tables
from doubleread.pathways.tuning import Tuner
from doubleread.results.tables import Tables, joined, metric_table, notes_table
from doubleread.scores.thresholds import Scores
from doubleread.stats.streams import stream


def _opinions(tuner: Tuner, scores: dict[str, Scores], threshold: float | None) -> dict[str, np.ndarray]:
    """Each episode's side of the threshold at which an AI advises recall, for the scores that have one."""
    if threshold is not None:
        return {name: score.bands(np.full((len(score.strata), 1), threshold)) for name, score in scores.items()}
    ready = [name for name in scores if tuner.lookup(name).ready]
    level = np.array([tuner.mean_reader_specificity()] if ready else [])
    return {name: scores[name].bands(tuner.lookup(name).at_specificity(level)) for name in ready}


def _interaction(sample: Sample, replayed: Replay, opinions: dict[str, np.ndarray], p: list[float]) -> pd.DataFrame:
    plans = {
        f"{SINGLE_WITH_AI}@{score}" if len(sample.bins) > 1 else SINGLE_WITH_AI: Plan.everywhere(SINGLE, sample, score)
        for score in opinions
    }
    plans |= {name: replayed.plans[name] for name in replayed.pathways if replayed.plans[name].score in opinions}
    models = {score: replayed.model(score) for score in opinions}
    return interaction_table(sample, plans, models, opinions, p)


def _compared(replayed: Replay, bases: dict[str, str]) -> pd.DataFrame:
    """Every metric of each pathway, against its base."""
    comparisons = {
        name: Comparison(replayed.course(name), replayed.course(to), replayed.level) for name, to in bases.items()
    }
    return metric_table(row for name in comparisons for row in comparisons[name].rows(name, METRICS.values()))


def _notes(judged: Judged, opinions: bool) -> Iterator[tuple[str, Fact]]:
    cohort, replayed = judged.cohort, judged.replayed
    if cohort.info.enriched:
        yield "sample", Fact("enriched")
    if not cohort.info.follow_up:
        yield "follow-up", Fact("no_follow_up_for_pathways")
    if NO_SCORE in cohort.scores:
        yield "score", Fact("no_score_to_try")
    elif not opinions:
        yield "interaction", Fact("interaction_skipped")
    if not (judged.tuner.ready and len(cohort.reads)):
        yield "reader thresholds", Fact("reader_thresholds_skipped")
    for name in replayed.pathways:
        yield from ((name, note) for note in (*extra_read_notes(replayed, name), *arbiter_notes(replayed, name)))


def _part_tables(part: Judged, with_ai: dict[str, str], firsts: dict[str, str], rng: np.random.Generator) -> Tables:
    """The tables that have rows for every pathway with a result, for those of one `part`."""
    replayed = part.replayed
    rivals = {name: firsts[name] for name in replayed.pathways if name != firsts[name] in replayed.plans}
    return {
        "pathways": _compared(replayed, dict.fromkeys(replayed.pathways, CURRENT)),
        **arbiter_tables(replayed),
        "thresholds": thresholds_table(part.tuner, part.tuned),
        "score_comparison": _compared(replayed, rivals),
        "detection": detection_table(replayed),
        **subgroup_tables(part.sample, replayed, part.groups.levels, rng),
        "bands": bands_table(replayed, part.sample, with_ai),
        "pathway_notes": notes_table(tuning_notes(part.tuner, part.tuned, part.test)),
    }


def uncosted_tables(judged: Judged, settings: PathwaySettings, papers: bool = True) -> tuple[Tables, Workload]:
    """The tables on the pathways but for their costs, and what `with_costs` needs to add those.

    Without `papers`, the analyses that only the papers use are left out.
    """
    cohort, tuner, test, sample, replayed = judged.cohort, judged.tuner, judged.test, judged.sample, judged.replayed

    def rng(step: str) -> np.random.Generator:
        return stream(settings.seed, cohort.info.name, step)

    pathways = {name: tuned for name, tuned, _ in judged.pathways()}
    with_ai = {name: tuned.score for name, tuned in pathways.items() if tuned.uses_ai}
    first_with = {tuned.in_config: name for name, tuned in reversed(pathways.items())}
    firsts = {name: first_with[tuned.in_config] for name, tuned in pathways.items()}
    scores = {name: score for name, score in judged.scores.items() if name != NO_SCORE}
    opinions = _opinions(tuner, scores, settings.interaction.threshold)
    pieces = [
        {"pathways": _compared(replayed, {CURRENT: CURRENT})},
        *(_part_tables(part, with_ai, firsts, rng("subgroups")) for part in judged.parts),
        {"pathway_notes": notes_table(_notes(judged, bool(opinions)))},
        arbiter_fit_tables({score: replayed.model(score) for score in scores}),
        operating_point_tables(tuner, judged.tuned, test, replayed),
    ]
    tables = joined(pieces)
    if papers:
        prior = settings.tuning.reader_prior_cancers
        tables |= {
            "interaction": _interaction(sample, replayed, opinions, settings.interaction.p),
            **reader_threshold_tables(
                cohort, tuner, judged.tuned, test, sample, replayed, prior, rng("reader thresholds")
            ),
            "decisions": decisions_table(replayed),
            "pathway_runs": runs_table(replayed, rng("runs")),
        }
    totals = {name: part.replayed.course(name).totals for part in judged.parts for name in part.replayed.pathways}
    today = {name: part.replayed.current.totals for part in judged.parts for name in part.replayed.pathways}
    return tables, Workload({CURRENT: replayed.current.totals} | totals, today, with_ai, firsts)


def pathway_tables(judged: Judged, settings: PathwaySettings) -> Tables:
    """Every table on the pathways."""
    tables, workload = uncosted_tables(judged, settings)
    return tables | with_costs(tables, workload, settings.costs, settings.minutes, settings.inference.level)
