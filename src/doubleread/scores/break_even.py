"""The three-reader model of Frazer 2022: how good an AI must be before a reader and an arbiter add nothing to it."""

import numpy as np
import pandas as pd

from doubleread.results.tables import metric_table
from doubleread.scores.accuracy import Judge


def break_even(reader: float, arbiter: float) -> float:
    """The sensitivity, or specificity, at which the AI alone equals the AI, a reader and an arbiter together.

    With independent reads, that is where its odds are the reader's times the arbiter's.
    """
    right, wrong = reader * arbiter, (1 - reader) * (1 - arbiter)
    return right / (right + wrong) if right + wrong else np.nan


def break_even_table(test: pd.DataFrame, mean_reader: Judge, consensus: Judge) -> pd.DataFrame:
    """The mean reader, the arbiter (the final decision where the readers disagreed), and the AI that breaks even."""
    rows, cancer, weight = test.index.to_numpy(), test["cancer"].to_numpy(), test["weight"].to_numpy()
    reader = mean_reader.accuracy(rows, cancer, weight)
    arbiter = consensus.accuracy(rows, cancer, weight * (mean_reader.recalls[rows] == 1))
    return metric_table(
        {"name": name, "metric": metric, "value": value}
        for metric in reader
        for name, value in (
            ("mean_reader", reader[metric]),
            ("arbiter", arbiter[metric]),
            ("break_even", break_even(float(reader[metric]), float(arbiter[metric]))),
        )
    )
