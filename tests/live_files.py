"""A live file of three routes, as people would make it, and what to look for in its tables."""

import numpy as np
import pandas as pd
from lives import extract

from doubleread.config.lock_file import read_lock
from doubleread.words import say

BANDS = {"routes": ["clear", "ai_reader_no", "standard"], "thresholds": {"quantile": [0.4, 0.8]}}
READS = ["recall_1", "recall_2", "recall_3"]
LAST = "2025-04"


def as_read(cases, chosen):
    """The records of the three routes, written out, with each episode's `band` and `final_recall`."""
    limits = {each.device: each.scores for each in read_lock(chosen["chosen"]["locked"]).thresholds}
    band = (cases[["score:ai"]].to_numpy() > np.stack(cases["device"].map(limits))).sum(axis=1)
    band = np.where(cases["score:ai"].isna(), 2, band)
    asked = np.choose(band, [False, cases["first"], cases["asked"]])
    final = np.choose(band, [False, cases["first"] & cases["third"], cases["final"]])
    table = extract(cases.assign(asked=asked, final=final)).assign(band=band, final_recall=1 * final)
    table.loc[band < 1, "recall_1"] = table.loc[band < 2, "recall_2"] = pd.NA
    return table.assign(outcome=table["outcome"].where(final))


def raised(tables):
    return set(tables["alarms"][["month", "device", "metric"]].itertuples(index=False, name=None))


def notes(tables):
    return " ".join(note if isinstance(note, str) else say(note) for note in tables["monitoring_notes"]["note"])


def in_last(table, device=None):
    return (table["date"] >= LAST) & (device is None or table["device"] == device)
