"""Observed and potential cancers: nobody assessed an interval cancer that a pathway newly flags."""

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.arbiter import arbiters_that_apply
from doubleread.pathways.engine import Course, Replay
from doubleread.pathways.inference import Estimate, recall_change
from doubleread.pathways.records import Kinds
from doubleread.results.tables import Row, table_of


def _cancers_by_kind(kinds: Kinds) -> dict[str, np.ndarray]:
    """A plain `cancer` is screen-detected if the programme recalled it. If not, it surfaced later."""
    outcome = np.array(OUTCOMES)[kinds.outcome]
    outcome = np.where(outcome == "cancer", np.where(kinds.recalled, "screen_detected", "interval"), outcome)
    return {name: outcome == name for name in ("screen_detected", "interval", "next_round")}


def _rows(course: Course, current: Course, found_share: float, level: float) -> list[Row]:
    cancer, moved = course.cells.kinds.cancer, course.recalls - current.recalls
    cancers = {name: kinds for name, kinds in _cancers_by_kind(course.cells.kinds).items() if kinds.any()}
    changes = {name: recall_change(course, current, kinds, level) for name, kinds in cancers.items()}
    counted = {name: bool(cancer[kinds].all()) for name, kinds in cancers.items()}
    rows = [{"kind": name, "counted": counted[name], **change.as_difference()} for name, change in changes.items()]
    later = cancer & ~_cancers_by_kind(course.cells.kinds)["screen_detected"]
    observed, potential = moved @ (cancer & ~later), moved @ later
    # The parts' score bounds, combined as independent errors, keep the interval from collapsing.
    reaches = [changes[name].reach * (found_share, 1)[name == "screen_detected"] for name in changes if counted[name]]
    found = Estimate.of(observed + found_share * potential, level, np.hypot.reduce(reaches))
    total = {"kind": "found", "counted": True, "found_share": found_share, **found.as_difference()}
    if observed[0] <= 0 < potential[0] and -observed[0] <= potential[0]:
        total["vanishing_share"] = -observed[0] / potential[0] + 0.0
    return [*rows, total]


def detection_table(replay: Replay, found_share: float) -> pd.DataFrame:
    """Each pathway's change in recalled cancers by kind, under each arbiter that applies.

    The kind `found` is the change in all that count as cancer, with only `found_share` of the change in interval
    and next-round cancers taken as real. Below its `vanishing_share`, that gain is gone.
    """
    rows = [
        {"name": name, "arbiter": label, **row}
        for name in replay.pathways
        for label, arbiter in arbiters_that_apply(replay.plans[name]).items()
        for row in _rows(replay.course(name, arbiter), replay.current, found_share, replay.level)
    ]
    return table_of("detection", rows)
