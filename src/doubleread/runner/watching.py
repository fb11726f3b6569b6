"""From a cohort's `monitor` to its tables."""

from doubleread.cohort import NO_SCORE
from doubleread.config.monitor import Monitor
from doubleread.config.pathway import Pathway
from doubleread.config.source import Source, score_names
from doubleread.ingest.live import read_live
from doubleread.ingest.roles import columns_of
from doubleread.monitoring.watch import watch
from doubleread.pathways.locked import score_for
from doubleread.pathways.routes import routes_named, uses_ai
from doubleread.results.tables import Tables


def watch_cohort(name: str, source: Source, monitor: Monitor, pathway: Pathway) -> Tables:
    assert pathway.locked
    assert pathway.locked.expected
    score = NO_SCORE
    if uses_ai(routes_named(pathway.routes, pathway.by_lot)):
        scores = score_names(source, columns_of(source)) if source.file else [pathway.locked.score]
        score = score_for(str(monitor.pathway), pathway, scores)
    groupings = pathway.locked.expected.by_group or []
    return watch(read_live(name, source, monitor, score, groupings), pathway.locked)
