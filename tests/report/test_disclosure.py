"""What is shared follows from each table's declaration."""

import numpy as np
import pandas as pd
import pytest

from doubleread.cohort import CohortInfo
from doubleread.facts import Count, Fact, Name
from doubleread.results.catalogue import TABLES
from doubleread.results.loaded import CohortResults
from doubleread.results.specs import Meaning, TableSpec
from doubleread.results.tables import metric_table, notes_table, table_of
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say, templates


def shared(limit=10, personal=(), **tables):
    results = CohortResults(CohortInfo("north", personal_groupings=personal), tables)
    return shareable(results, SharingRules(limit, ["ai"])).tables


def figures(values):
    return metric_table({"name": name, "metric": metric, "value": value} for (name, metric), value in values.items())


def levels(group, *names):
    return table_of("subgroups", [("p", group, name, "specificity", 100, 0.8, 0.8, *[0.0] * 5) for name in names])


def test_an_undeclared_table_column_or_section_is_private_and_so_is_a_reader_s():
    table = figures({("cohort", "episodes"): 3, ("secret", "episodes"): 30})
    tables = shared(later=table, readers=table, pathways=table.assign(later=1), data_check=table)
    assert list(tables) == ["pathways", "data_check"]
    assert tables["pathways"].equals(table)
    assert tables["data_check"].equals(table[:1])


@pytest.mark.parametrize("meaning", [Meaning.READER, Meaning.LEVEL, "a word"])
def test_a_table_that_could_not_be_protected_cannot_be_shared(meaning, monkeypatch):
    with pytest.raises(TypeError):
        monkeypatch.setitem(TABLES, "later", TableSpec({"name": Meaning.NAME, "who": meaning}, shared=True))
        shared(later=pd.DataFrame({"name": ["p"], "who": ["Anna"]}))


def test_no_shared_table_has_a_column_that_looks_like_a_reader_s():
    columns = {column for spec in TABLES.values() if spec.shared for column in spec.columns}
    assert not columns & {"reader", "partner", "reads", "effective_reads"}


def test_parts_of_the_data_check_are_rounded_or_blank_and_personal_groupings_go():
    values = {("cohort", "episodes"): 1003, ("cohort", "reads_for_pairing"): 2002, ("outcomes", "interval"): 9}
    values |= {("split", "test_cancers"): 47, ("files", "a"): 0, ("levels", "age"): 3, ("levels", "who"): 5}
    table = figures(values)
    assert shared(personal=["who"], data_check=table)["data_check"]["value"].tolist() == pytest.approx(
        [1003, 2000, np.nan, 50, 0, 3], nan_ok=True
    )
    assert table.equals(figures(values))
    assert shared(1, data_check=table)["data_check"].equals(table)


def test_a_small_exclusion_cannot_be_had_by_subtraction():
    flow = table_of("exclusions", [("all", "Files", 1003, 47, 1003, 47), ("all", "Unread", 52, 1, 951, 46)])
    counts = shared(exclusions=flow)["exclusions"].iloc[:, 2:].to_numpy().ravel()
    assert counts == pytest.approx([1000, 50, 1000, 50, 50, np.nan, 950, 50], nan_ok=True)
    assert shared(2, exclusions=flow)["exclusions"]["cancers"].isna().tolist() == [False, True]


@pytest.mark.parametrize(("interval", "metrics"), [(4, ["auc"]), (5, ["auc", "auc_interval"])])
def test_an_area_for_one_outcome_needs_enough_of_every_outcome_in_the_test_set(interval, metrics):
    rows = [("test", 2020, "interval", True, interval), ("test", 2021, "interval", True, 5)]
    counts = table_of("outcome_counts", [*rows, ("development", 2020, "interval", True, 3)])
    areas = figures({("ai", "auc"): 0.9, ("ai", "auc_interval"): 0.8})
    assert shared(outcome_counts=counts, ai_reader=areas)["ai_reader"]["metric"].tolist() == metrics


def thresholds(**pathways):
    rows = [
        (name, "ai", device, step, "clear", "standard", step * value, "pooled", "all")
        for name, values in pathways.items()
        for device, value in zip("ABCD", values, strict=True)
        for step in (1, 2)
    ]
    return table_of("thresholds", rows)


def test_withheld_devices_keep_their_thresholds_only_together():
    table = thresholds(alike=[1, 2, 3, 3], unlike=[1, 2, 3, 4], last=[5, 5, 5, 5])
    subgroups = pd.concat([levels("device", "A", "B"), levels("site", "C")], ignore_index=True)
    result = shared(thresholds=table, subgroups=subgroups)["thresholds"]
    assert result["step"].tolist() == [1, 2] * 8
    assert result["device"].tolist()[::2] == ["A", "B", "others", "A", "B", "A", "B", "others"]
    assert result["threshold"].tolist()[::2] == [1, 2, 3, 1, 2, 5, 5, 5]
    result = shared(personal=["device"], thresholds=table, subgroups=subgroups)["thresholds"]
    assert result[["name", "device", "threshold"]].to_numpy().tolist() == [["last", "all", 5], ["last", "all", 10]]
    assert shared(thresholds=table, subgroups=levels("device", *"ABCD"))["thresholds"].equals(table)


def test_a_blank_cell_does_not_make_devices_differ():
    assert len(shared(thresholds=thresholds(p=[1, 1, 1, 1]).assign(source=None))["thresholds"]) == 2


def test_a_version_is_named_only_if_it_is_shown():
    table = thresholds(alike=[1, 2, 3, 3], unlike=[1, 2, 3, 4])
    table = table.assign(score_version=table["device"], device="all")
    subgroups = pd.concat([levels("score_version", "A", "B"), levels("device", "C")], ignore_index=True)
    result = shared(thresholds=table, subgroups=subgroups)["thresholds"]
    assert result["score_version"].tolist()[::2] == ["A", "B", "others", "A", "B"]
    assert set(result["device"]) == {"all"}
    assert shared(personal=["score_version"], thresholds=table, subgroups=subgroups)["thresholds"].empty


def shared_note(fact, **tables):
    return say(shared(data_notes=notes_table([("data", fact)]), **tables)["data_notes"]["note"].item())


def test_a_note_names_only_scores_and_what_is_shown():
    names = ["ai", "A", "C", "x.csv", 'Anna "Annie" Berg', "Anna\nBerg"]
    note = shared_note(
        Fact("live_devices_absent", devices=list(map(Name, names))), subgroups=levels("device", "A", "B")
    )
    assert '"ai", "A", (withheld), (withheld), (withheld) and (withheld)' in note


@pytest.mark.parametrize(("count", "shown"), [(3, "1 to 9"), (0, "0"), (1003, "1,000")])
def test_a_small_count_cannot_leave_in_a_note_whatever_it_counts(monkeypatch, count, shown):
    monkeypatch.setitem(templates().loader.mapping, "late", "{{ cancers }} interval cancers came late.")
    assert shared_note(Fact("late", cancers=Count(count))) == f"{shown} interval cancers came late."


def test_a_note_that_is_already_a_sentence_cannot_be_shared():
    with pytest.raises(TypeError, match="3 interval cancers"):
        shared_note("3 interval cancers came late.")
