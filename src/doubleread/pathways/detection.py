"""Observed and potential cancers: nobody assessed an interval cancer that a pathway newly flags."""

from functools import cache

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.engine import Replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import FOUND, LOST
from doubleread.pathways.records import Kinds
from doubleread.results.tables import Row, table_of


def _cancers_by_kind(kinds: Kinds) -> dict[str, np.ndarray]:
    """A plain `cancer` is screen-detected if the programme recalled it. If not, it surfaced later."""
    outcome = np.array(OUTCOMES)[kinds.outcome]
    outcome = np.where(outcome == "cancer", np.where(kinds.recalled, "screen_detected", "interval"), outcome)
    return {name: outcome == name for name in ("screen_detected", "interval", "next_round") if name in outcome}


def _rows(comparison: Comparison) -> list[Row]:
    course, kinds = comparison.course, comparison.course.cells.kinds
    rows = [
        {"kind": name, "counted": bool(kinds.cancer[among].all())}
        | comparison.recall_change(among).as_columns("difference")
        for name, among in _cancers_by_kind(kinds).items()
    ]
    total = {"kind": "found", "counted": True, "found_share": course.found_share}
    lost, newly_flagged = (
        (count - course.totals.confirmed)[0] for count in (LOST(course.totals), course.totals.newly_flagged)
    )
    if -1e-9 < lost <= newly_flagged > 0:
        total["vanishing_share"] = lost / newly_flagged
    return [*rows, total | comparison.change(FOUND).as_columns("difference")]


def detection_table(replay: Replay) -> pd.DataFrame:
    """Each pathway's change in recalled cancers by kind, under each arbiter.

    The kind `found` is the change in `cancers_found`. Below its `vanishing_share`, that gain is gone.
    """
    rows_of = cache(lambda course: _rows(Comparison(course, replay.current, replay.level)))
    rows = [
        {"name": name, "arbiter": arbiter.label} | row
        for name in replay.pathways
        for arbiter in replay.plans[name].arbiters_shown
        for row in rows_of(replay.course(name, arbiter))
    ]
    return table_of("detection", rows)
