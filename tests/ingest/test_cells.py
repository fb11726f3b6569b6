"""Codes, ids, numbers and dates as people write them."""

import pandas as pd
import pyreadstat
import pytest
from ingest.extracts import assert_same, excluded, table, unscored

from doubleread.config import Source


def test_an_unknown_code_is_named_with_its_place_and_remedy(folder):
    rows = table()
    rows.loc[[6, 40], "recall_2"] = ["TR", " tr"]
    assert folder.refusal(rows).splitlines()[0] == (
        'extract.csv, column "recall_2", 2 rows (first: line 8): "TR" is not in codes.recall. '
        "Add it under recall, clear or exclude."
    )


def test_with_codes_given_zero_is_not_clear_by_default(folder):
    assert '"0" is not in codes.recall' in folder.refusal(table(), codes={"recall": {"recall": "1", "clear": "2"}})


def test_bi_rads_zero_can_be_a_recall(folder):
    rows = table().replace({f"recall_{n}": {"1": "0.0", "0": "2"} for n in "123"})
    assert_same(folder.read(rows, codes={"recall": {"recall": [0, 4], "clear": [1, 2]}}), folder.read(table()))


def test_a_code_cannot_have_two_meanings(folder):
    assert "two meanings" in folder.refusal(table(), codes={"recall": {"recall": "1", "clear": ["0", "1.0"]}})


def test_a_blank_cannot_be_declared_a_decision():
    with pytest.raises(ValueError, match="never a decision"):
        Source(file="a.csv", codes={"recall": {"clear": [""]}})


@pytest.mark.parametrize("mark", ["", " ", "NA", "n/a", "NULL", ".", "#N/A", "nan", "-"])
def test_a_missing_mark_is_no_decision_no_outcome_and_no_score(folder, mark):
    rows = table()
    rows.loc[0, "recall_1"] = rows.loc[4, "outcome"] = rows.loc[5, "score"] = mark
    assert excluded(folder.read(rows, unscored="exclude")) == {
        ("all", "Unknown outcome"): (1, 0),
        ("all", "Missing read"): (1, 1),
        ("pathways", "No AI score"): (1, 0),
    }


def test_ids_stay_text(folder):
    rows = table(reader_1=["007", "NA"], reader_2=["7", "7.0"])
    rows.loc[:2, "episode"] = ["007", "7", "NA"]
    cohort = folder.read(rows)
    assert cohort.reads["reader"].value_counts().to_dict() == {"7": 100, "007": 50, "NA": 50}
    assert {"007", "7", "NA"} < set(cohort.episodes["episode"])
    assert len(cohort.info.notes) == 2


def test_a_reader_can_be_declared_missing(folder):
    rows = table()
    rows.loc[4, "reader_1"] = "NA"
    assert excluded(folder.read(rows, missing={"reader_1": "NA"})) == {("pairing", "Reader not identified"): (1, 0)}


def test_ids_that_a_spreadsheet_rounded_are_refused(folder):
    assert "ids are rounded" in folder.refusal(table(client=["4.12346E+11"]))


def test_a_missing_name_is_a_level_and_a_missing_client_is_a_client(folder):
    rows = table(
        site=["NORTH", "North", "", "NA", "north. ", "North", "-", ""],
        client=["c", "", "NA", "c"],
        symptom=["None", "Lump"],
    )
    episodes = folder.episodes(rows, subgroups="symptom")
    assert episodes["site"].value_counts().to_dict() == {"North": 50, "missing": 50}
    assert list(episodes["group:symptom"].cat.categories) == ["Lump", "None"]
    assert episodes["client"].nunique() == 51


@pytest.mark.parametrize(
    ("written", "keys", "expected"),
    [
        (["1,5", "20"], {}, [1.5, 20]),
        (["1,234.5", "2"], {}, [1234.5, 2]),
        (["1.234,5", "2"], {}, [1234.5, 2]),
        (["1\u00a0234,5", "2e1"], {}, [1234.5, 20]),
        (["1.234", "2"], {}, [1.234, 2]),
        (["1,234", "0,125"], {}, [1.234, 0.125]),
        (["1,234", "2"], {"decimal": "comma"}, [1.234, 2]),
        (["1,234", "2"], {"decimal": "point"}, [1234, 2]),
    ],
)
def test_numbers(folder, written, keys, expected):
    assert folder.episodes(table(weight=written), **keys)["weight"].tolist()[:2] == expected


@pytest.mark.parametrize(
    ("written", "delimiter", "advice"),
    [
        (["1,234", "2"], ",", "Set `decimal: point`"),
        (["1.234", "2"], ";", "Set `decimal: point`"),
        (["1.5", "2,5"], ";", "not a number"),
        (["50%"], ",", "not a number"),
        (["inf"], ",", "not a finite number"),
        (["0", "1"], ",", "above 0"),
        (["", "1"], ",", "no sampling weight"),
    ],
)
def test_doubtful_numbers_are_refused(folder, written, delimiter, advice):
    assert advice in folder.refusal(folder.save(table(weight=written), sep=delimiter))


@pytest.mark.parametrize("stand_in", ["-1", "999"])
def test_a_stand_in_for_no_score_must_be_declared(folder, stand_in):
    rows = table()
    rows.loc[5, "score"] = stand_in
    assert f"`missing: {{score: [{stand_in}]}}`" in folder.refusal(rows)
    assert unscored(folder.read(rows, missing={"score": stand_in})) == (1, 0)
    assert folder.episodes(rows, missing={"score": []})["score:ai"]["e005"] == float(stand_in)


@pytest.mark.parametrize(
    "written",
    [
        *("2019-06-27", "2019/6/27", "20190627", "27/06/2019", "6/27/2019", "27.06.2019", "27062019", "43643"),
        *("27JUN2019", "27-Jun-19", "June 27th, 2019", "2019-06-27T23:30:00-05:00", "27JUN2019:10:00:00"),
    ],
)
def test_dates(folder, written):
    assert (folder.episodes(table(date=[written]))["date"] == pd.Timestamp("2019-06-27")).all()


def test_dates_that_go_both_ways_need_the_setting(folder):
    rows = table(date=["01/02/2019", "03/04/2019"])
    assert "Set `date_order: day_first` or `date_order: month_first`" in folder.refusal(rows)
    assert folder.episodes(rows, date_order="month_first")["date"]["e000"] == pd.Timestamp("2019-01-02")
    assert folder.episodes(table(date=["01/02/2019", "13/04/2019"]))["date"]["e000"] == pd.Timestamp("2019-02-01")


@pytest.mark.parametrize(
    "written", [["2019-02-30"], ["1900-01-01"], ["2019", "2019-02-01"], ["now"], ["13/01/2019", "01/13/2019"]]
)
def test_what_is_no_date_is_refused(folder, written):
    assert 'column "date"' in folder.refusal(table(date=written))


def test_value_labels_and_single_precision_in_stata(folder):
    rows = table(site=[1, 2]).astype({"score": "float32", "recall_1": int})
    rows["recall_1"] = 1 - rows["recall_1"]
    labels = {"recall_1": {0: "Recall", 1: "Clear"}, "site": {1: "North", 2: "South"}}
    rows.to_stata(path := str(folder.path / "extract.dta"), write_index=False, value_labels=labels)
    assert_same(folder.read(path), folder.read(table(site=["North", "South"])))


def test_a_value_that_spss_declares_missing_is_missing(folder):
    rows = table().astype({"recall_1": float})
    rows.loc[5, "recall_1"] = 9
    pyreadstat.write_sav(rows, path := str(folder.path / "extract.sav"), missing_ranges={"recall_1": [9]})
    assert excluded(folder.read(path)) == {("all", "Missing read"): (1, 0)}
