"""A cohort's results up to the recommendation, made without the workflow."""

from doubleread.advice.pairing import advise_pairing
from doubleread.advice.pathways import recommend_pathways
from doubleread.advice.summary import summarise
from doubleread.config.load import settings_with
from doubleread.ingest.datacheck import data_check
from doubleread.monitoring.trial import trial_table
from doubleread.monitoring.validation import locked_table
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.costs import with_costs
from doubleread.pathways.judging import judge
from doubleread.readers.analysis import analyse_readers
from doubleread.results.catalogue import TABLES
from doubleread.results.loaded import CohortResults

QUICK = {"inference": {"bootstrap": 200}, "reader_model": {"draws": 100}, "pairing": {"days": 20}}


def advised(cohort, **sections):
    settings, tables = settings_with(**QUICK | sections), data_check(cohort)
    level, worthwhile = settings.inference.level, settings.recommend.worthwhile
    if cohort.scores:
        judged = judge(cohort, settings, "first")
        uncosted, workload = uncosted_tables(judged, settings)
        tables |= uncosted | with_costs(uncosted, workload, settings.costs, settings.minutes, level)
        tables |= recommend_pathways(judged, worthwhile) | {"locked": locked_table(judged, settings)}
    if len(cohort.reads):
        fitted, _ = analyse_readers(cohort, settings.reader_model, level, settings.seed)
        tables |= advise_pairing(fitted, settings.pairing, settings.inference, worthwhile.pairing, settings.seed)[1]
    tables |= summarise(tables, settings.episodes_per_year, settings.costs, settings.minutes)
    tables["trial"] = trial_table(CohortResults(cohort.info, tables), tables["yearly"])
    return CohortResults(cohort.info, {name: table for name, table in tables.items() if name in TABLES})
