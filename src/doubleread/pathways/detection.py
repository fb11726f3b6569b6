"""Observed and potential cancers: nobody assessed an interval cancer that a pathway newly flags."""

import numpy as np
import pandas as pd

from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.arbiter import arbiters_that_apply
from doubleread.pathways.engine import CURRENT, Replay
from doubleread.pathways.imputation import Imputation
from doubleread.pathways.inference import CANCERS, Change, recall_change
from doubleread.pathways.tuning import Tuned
from doubleread.results.tables import Row
from doubleread.stats.intervals import combined, percentile_interval, wider

_KINDS = ("screen_detected", "interval", "next_round")
_POTENTIAL = np.isin(OUTCOMES, ["interval", "next_round"])
_COLUMNS = ["name", "arbiter", "kind", "counted", "difference", "difference_low", "difference_high"]


def _rows(replay: Replay, name: str, imputation: Imputation, found_share: float, level: float) -> list[Row]:
    rows: list[Row] = []
    for kind in _KINDS:
        outcome = np.array(OUTCOMES) == kind
        if size := replay.size[0] @ outcome:
            episodes = replay.cell_episodes @ outcome[replay.cell_outcome]
            change = recall_change(replay, name, imputation, outcome, min(episodes, replay.effective[CANCERS]), level)
            rows.append({"kind": kind, "counted": bool(replay.cancer @ outcome), **change.scaled(size).as_row()})
    moved = replay.recalls(name, imputation.rates) - replay.recalls(CURRENT, imputation.rates)
    observed, potential = moved @ (replay.cancer & ~_POTENTIAL), moved @ (replay.cancer & _POTENTIAL)
    found = observed + found_share * potential
    # The parts' score bounds, combined as independent errors, keep the interval from collapsing.
    reaches = [
        np.diff([row["difference_low"], row["difference"], row["difference_high"]])
        * (1 if row["kind"] == "screen_detected" else found_share)
        for row in rows
        if row["counted"]
    ]
    interval = wider(percentile_interval(found[1:], level), combined(found[0], *reaches))
    total = {"kind": "found", "counted": True, "found_share": found_share, **Change(found[0], *interval).as_row()}
    if observed[0] <= 0 < potential[0] and -observed[0] <= potential[0]:
        total["vanishing_share"] = -observed[0] / potential[0] + 0.0
    return [*rows, total]


def with_kinds(episodes: pd.DataFrame) -> pd.DataFrame:
    """A plain `cancer` is screen-detected if the programme recalled it. If not, it surfaced later."""
    plain, recalled = episodes["outcome"] == "cancer", episodes["final_recall"] == 1
    return episodes.assign(
        outcome=episodes["outcome"].mask(plain & recalled, "screen_detected").mask(plain & ~recalled, "interval")
    )


def _carried_over(replay: Replay, imputation: Imputation) -> Imputation:
    """The rates for the kinds that `with_kinds` made out of plain cancers."""
    made = np.isin(OUTCOMES, _KINDS) & (replay.size[0] == 0)
    return Imputation(*(np.where(made, each[..., [OUTCOMES.index("cancer")]], each) for each in imputation))


def detection_table(
    replay: Replay, by_kind: Replay, tuned: dict[str, Tuned], found_share: float, level: float
) -> pd.DataFrame:
    """Each pathway's change in recalled cancers by kind, under each arbiter that applies.

    The kind `found` is the change in all that count as cancer, with only `found_share` of the change in interval
    and next-round cancers taken as real. Below its `vanishing_share`, that gain is gone. `by_kind` is
    the `replay` of the episodes `with_kinds`.
    """
    rows = [
        {"name": name, "arbiter": label, **row}
        for name in replay.pathways
        for label, arbiter in arbiters_that_apply(tuned[name].routes, replay.arbiters[name]).items()
        for row in _rows(
            by_kind, name, _carried_over(replay, replay.imputation(name, level, arbiter)), found_share, level
        )
    ]
    return pd.DataFrame(rows, columns=[*_COLUMNS, "found_share", "vanishing_share"])
