"""What statistics packages, Parquet, workbooks and R write besides plain columns."""

import csv
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from ingest.extracts import assert_same, table

from doubleread.ingest.read.formats import read_sheet

DAY = pd.Timestamp("2019-06-27")
DAYS, SPSS = (DAY - pd.Timestamp("1960-01-01")).days, (DAY.date() - pd.Timestamp(0).date().replace(1582, 10, 14)).days
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}


@pytest.mark.parametrize(
    ("kind", "display", "value", "expected"),
    [
        *(("dta", form, DAYS, DAY) for form in ("%td", "%tdDD/NN/CCYY", "%-tdMon_dd,_CCYY", "%dD_m_Y")),
        ("dta", "%tcDDmonCCYY_HH:MM", (DAYS + 0.6) * 86_400_000, DAY),
        ("dta", "%tm", 59 * 12 + 5, "2019-06-15"),
        ("dta", "%tq", 59 * 4 + 1, "2019-05-15"),
        ("dta", "%ty", 2019, "2019-07-01"),
        *(("sav", form, SPSS * 86_400, DAY) for form in ("EDATE10", "MOYR8", "QYR8", "DATETIME20", "JDATE7")),
        *(("xpt", form, DAYS, DAY) for form in ("DATE9.", "DDMMYYP10.", "E8601DA10.", "WORDDATE18.", "EURDFDD10.")),
        *(("xpt", form, (DAYS + 0.6) * 86_400, DAY) for form in ("DATETIME20.", "E8601DT19.", "DTDATE9.")),
    ],
)
def test_a_packages_date_is_read_under_any_display_format(folder, kind, display, value, expected):
    rows = table(date=[float(value)] * 9 + [np.nan])
    WRITERS[kind](rows, file := str(folder.path / f"extract.{kind}"), variable_format={"date": display})
    assert folder.episodes(file)["date"].value_counts().to_dict() == {pd.Timestamp(expected): 90}


def labelled(folder, rows, labels):
    pyreadstat.write_sav(rows, file := str(folder.path / "extract.sav"), variable_value_labels=labels)
    return file


def numbered_readers():
    return table().assign(**{role: table()[role].map({"A": 1, "B": 2, "C": 3}) for role in ("reader_1", "reader_2")})


def test_labels_on_one_column_hold_for_its_like(folder):
    rows = numbered_readers()
    for role in ("recall_1", "recall_2", "recall_3"):
        rows[role] = rows[role].map({"1": 1, "0": 2})
    file = labelled(folder, rows, {"reader_2": {1: "A", 2: "B", 3: "C"}, "recall_1": {1: "Assess", 2: "Routine"}})
    assert_same(folder.read(file, codes={"recall": {"recall": "Assess", "clear": "Routine"}}), folder.read(table()))


def test_readers_numbered_afresh_in_each_column_go_by_their_labels(folder):
    rows = numbered_readers().assign(reader_2=lambda rows: 4 - rows["reader_2"])
    labels = {"reader_1": {1: "A", 2: "B", 3: "C"}, "reader_2": {3: "A", 2: "B", 1: "C"}}
    assert_same(folder.read(labelled(folder, rows, labels)), folder.read(table()))


def test_one_label_on_two_codes_merges_no_readers_and_overrides_no_listed_code(folder):
    rows = numbered_readers().assign(outcome=[1, 2, 0, 1, 0, 0, 0, 0, 0, 9] * 10)
    labels = {"reader_1": {1: "A", 2: "Locum", 3: "Locum"}, "outcome": {0: "None", 1: "SD", 2: "IC", 9: "None"}}
    codes = {"outcome": {"no_cancer": "None", "screen_detected": "SD", "interval": "IC", "exclude": 9}}
    cohort = folder.read(labelled(folder, rows, labels), codes=codes)
    assert list(cohort.reads["reader"].cat.categories) == ["A", "Locum (2)", "Locum (3)"]
    assert len(cohort.episodes) == 90


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16), pa.binary()])
def test_parquets_uuids_halves_and_bytes_are_what_a_csv_file_would_hold(folder, kind):
    ids = [uuid.UUID(int=7919**9 * (row + 1) % 2**128) for row in range(100)]
    rows = table(episode=list(map(str, ids)))
    columns = {name: pa.array(rows[name], pa.string()).cast(pa.binary()) for name in rows}
    columns |= {"episode": pa.array([each.bytes for each in ids], kind), "score": rows["score"].to_numpy(np.float16)}
    pq.write_table(pa.table(columns), file := str(folder.path / "extract.parquet"))
    assert_same(folder.read(file), folder.read(rows))


def test_other_bytes_and_missing_ones(tmp_path):
    columns = {"hash": [b"\xff\x00", None], "uuid": pa.array([None, bytes(16)], pa.uuid())}
    pq.write_table(pa.table(columns), file := tmp_path / "extract.parquet")
    found = {header: column.to_pylist() for header, column in read_sheet(str(file), None).columns.items()}
    assert found == {"hash": ["ff00", ""], "uuid": ["", str(uuid.UUID(int=0))]}


def test_a_chart_sheet_is_passed_over(folder):
    with pd.ExcelWriter(file := str(folder.path / "extract.xlsx"), engine="xlsxwriter") as book:
        chart = book.book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$F$2:$F$9"})
        book.book.add_chartsheet().set_chart(chart)
        table().to_excel(book, sheet_name="Data", index=False)
    assert_same(folder.read(file), folder.read(table()))
    assert "is a chart" in folder.refusal(file, sheet="1")


@pytest.mark.parametrize("options", [{"sep": "\t"}, {"sep": ","}, {"sep": " ", "quoting": csv.QUOTE_NONNUMERIC}])
def test_rs_row_names_have_no_header(folder, options):
    rows = table(site=["North East"])
    rows.replace("", "NA").to_csv(file := str(folder.path / "extract.txt"), index_label=False, **options)
    assert_same(folder.read(file), folder.read(rows))
