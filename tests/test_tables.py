import csv

import numpy as np
import pytest

from doubleread.results.files import atomic
from doubleread.results.tables import METRIC_COLUMNS, metric_table, read_table, write_table

NAMES = ["007", "NA", "=1+1", "@cmd", "-x", "'quoted", 'a,"b"', "Åse"]


def test_names_stay_text_in_a_spreadsheet_and_come_back_as_they_were(tmp_path):
    table = metric_table({"name": name, "metric": "tpr", "value": -0.5} for name in NAMES)
    write_table(table, tmp_path / "t.csv", synthetic=True)
    with open(tmp_path / "t.csv", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == [*METRIC_COLUMNS, "data"]
    assert not any(row[0].startswith(("=", "@", "-", "+")) for row in rows)
    assert {(row[2], row[-1]) for row in rows} == {("-0.5", "synthetic")}
    assert read_table(tmp_path / "t.csv")["name"].tolist() == NAMES


def test_an_undefined_value_is_no_row():
    assert metric_table([{"name": "a", "metric": "tpr", "value": np.nan}]).empty


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    (tmp_path / ".partial-1-t.csv").write_text("left by a killed job")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "t.csv") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]
