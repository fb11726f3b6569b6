"""Subgroups and sites, from a past extract through its lock to the alarms on a live file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lives import configure, episodes, extract, finished, load, lock_of, watch_as_configured, write_lock

from doubleread.config.lock_file import read_lock
from doubleread.monitoring.lock import make_lock
from doubleread.present.brief.live import status
from doubleread.present.figures.monitoring import monitoring_figure
from doubleread.present.report.publish import alarm_lines
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import TableFolder, write_tables
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say

TRIAGE = {"routes": ["clear", "standard"], "thresholds": {"quantile": [0.4]}}
SUBGROUPS = ["ethnicity", "density"]


def recalled_too(cases, more):
    cases = cases.assign(**{read: cases[read] | more for read in ("first", "second", "third", "final")})
    return cases.assign(asked=cases["first"] != cases["second"])


def women(size, seed, dense=(0.1, 0.5), **dates):
    """Dense breasts score higher and are recalled more. `dense` is their share at each of two sites."""
    cases, rng = episodes(size, seed, **dates), np.random.default_rng([seed, 1])
    site = rng.integers(2, size=size)
    is_dense = rng.random(size) < np.take(dense, site)
    cases["score:ai"] += 0.6 * is_dense
    return recalled_too(cases, is_dense & (rng.random(size) < 0.08)).assign(
        site=np.take(["Town", "Van"], site),
        density=np.where(is_dense, "dense", "fatty"),
        ethnicity=rng.choice(["Amber", "Blue", "Rare", ""], size, p=[0.2, 0.748, 0.002, 0.05]),
    )


@pytest.fixture(scope="module")
def past():
    return extract(women(40_000, 1))


@pytest.fixture(scope="module")
def run(past, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return finished(folder, load(folder, past, {"mine": TRIAGE}, subgroups=SUBGROUPS))


@pytest.fixture(scope="module")
def chosen(run, tmp_path_factory):
    return write_lock(run, "mine", tmp_path_factory.mktemp("lock") / "lock.yaml")


@pytest.fixture(scope="module")
def cases():
    return women(20_000, 2, start="2025-01", months=4)


@pytest.fixture
def watch(past, chosen, tmp_path):
    """Watch the final decisions that the triage leaves, in one file for each set of cases."""
    limits = {entry.device: entry.scores[0] for entry in read_lock(chosen["chosen"]["locked"]).thresholds}

    def watched(*parts):
        for number, cases in enumerate(parts):
            final = cases["final"] & ~(cases["score:ai"] <= cases["device"].map(limits))
            table = extract(cases).drop(columns=["recall_1", "recall_2", "recall_3", "outcome"])
            table.assign(final_recall=1 * final).to_csv(tmp_path / f"live{number}.csv", index=False)
        files = [f"live{number}.csv" for number in range(len(parts))]
        return watch_as_configured(configure(tmp_path, past[:1500], chosen, monitor=files, subgroups=SUBGROUPS))

    return watched


def named(tables):
    return set(tables["alarms"].query("group != ''")[["group", "level", "metric"]].itertuples(index=False, name=None))


def notes(tables):
    return " ".join(map(say, tables["monitoring_notes"]["note"]))


def harmed(cases):
    chosen = (cases["ethnicity"] == "Amber") & (cases["date"] >= "2025-02")
    return recalled_too(cases, chosen & (np.random.default_rng(0).random(len(cases)) < 0.1))


def levels_in(lock):
    return {grouping.group: {level.level: level for level in grouping.levels} for grouping in lock.expected.by_group}


def test_the_lock_has_the_levels_that_are_large_enough(chosen):
    levels = levels_in(read_lock(chosen["chosen"]["locked"]))
    assert {group: list(names) for group, names in levels.items()} == {
        "ethnicity": ["Amber", "Blue"],
        "density": ["dense", "fatty"],
        "site": ["Town", "Van"],
    }
    assert list(levels["site"]["Van"].rates) == ["band_1", "band_2", "recall_rate"]


def test_the_lock_leaves_out_people_and_tumours_and_shows_no_one_reader(run):
    cohort = run.cohort
    grade = pd.Categorical(np.where(cohort.episodes.index % 2, "1", "3")).set_categories(["1", "3"])
    table = cohort.episodes.assign(**{"group:grade": pd.Series(grade).where(cohort.episodes["cancer"])})
    info = replace(cohort.info, personal_groupings=("density",), personal_levels={"site": ["Town", "Van"]})
    levels = levels_in(make_lock(replace(run, cohort=replace(cohort, info=info, episodes=table)), "mine", {}))
    assert list(levels) == ["ethnicity", "site"]
    assert levels["site"]["Town"].rates["recall_rate"] == levels["site"]["Van"].rates["recall_rate"]


def test_the_lock_does_not_show_a_level_s_few_recalls(run):
    """Each level has 300 of the test set's women, 3 of them recalled."""
    table, test = run.cohort.episodes, run.cohort.split()[1]
    recalled, cleared = test.nlargest(3000, "score:ai").query("final_recall == 1"), test.query("final_recall == 0")
    level = pd.Series("rest", table.index)
    for number in range(20):
        level[[*recalled.index[number::20][:3], *cleared.index[number::20][:297]]] = f"small {number}"
    cohort = replace(run.cohort, episodes=table.assign(**{"group:ward": level.astype("category")}))
    small = list(levels_in(make_lock(replace(run, cohort=cohort), "mine", {}))["ward"].values())[1:]
    assert len(small) == 20
    assert not any(round(300 * level.rates["recall_rate"].value) == 3 for level in small)
    assert all(level.rates["recall_rate"].low < 0.01 < level.rates["recall_rate"].high for level in small)


def test_with_no_change_each_level_has_its_own_rates_and_no_alarm(watch, cases, run, chosen):
    tables = watch(cases.assign(ethnicity=cases["ethnicity"].str.upper()))
    assert tables["alarms"].empty
    charted = tables["monitoring"].query("group == 'ethnicity' and metric == 'recall_rate'")
    assert charted.groupby("level")["episodes"].sum().to_dict() == {
        level: (cases["ethnicity"] == level).sum() for level in ("Amber", "Blue")
    }
    limits = {entry.device: entry.scores[0] for entry in read_lock(chosen["chosen"]["locked"]).thresholds}
    test = run.cohort.split()[1]
    cleared = test["score:ai"] <= test["device"].astype(str).map(limits)
    literal = pd.DataFrame({"band_1": cleared, "recall_rate": (test["final_recall"] == 1) & ~cleared})
    expected = tables["monitoring"].groupby(["group", "level", "metric"])["expected"].mean()
    for group, column in (("site", "site"), ("density", "group:density")):
        rates = literal.groupby(test[column]).mean().stack()
        np.testing.assert_allclose(expected[group][rates.index], rates, atol=0.006)  # the lock's noise, and the mix
    assert 'watched for each level of "ethnicity", "density" and "site"' in notes(tables)
    assert f'{(cases["ethnicity"] == "Rare").sum()} episodes have a level of "ethnicity"' in notes(tables)


def test_a_change_in_who_comes_raises_no_alarm_for_a_group(watch):
    """The sites swap their women. Without the column that explains it, they do raise alarms."""
    swapped = women(20_000, 3, dense=(0.6, 0.0), start="2025-01", months=4)
    assert named(watch(swapped)) == set()
    assert ("site", "Van", "recall_rate") in named(watch(swapped.drop(columns="density")))


def test_an_alarm_names_the_group_and_sharing_withholds_a_level_that_is_not_shown(watch, cases, run, tmp_path):
    tables = watch(harmed(cases))
    assert named(tables) == {("ethnicity", "Amber", "recall_rate")}
    paths = {name: tmp_path / f"{name}.csv" for name in tables}
    write_tables(tables, paths, synthetic=False)
    results = CohortResults(run.cohort.info, dict(TableFolder(paths.values())) | {"subgroups": run.tables["subgroups"]})
    said = 'The recall rate among women whose "ethnicity" is "Amber" rose above its limits'
    assert said in " ".join(alarm_lines(results))

    def shared(**info):
        return shareable(replace(results, info=replace(results.info, **info)), SharingRules(10))

    def text(results):
        return "".join(results.tables[name].to_csv() for name in tables)

    assert said in " ".join(map(say, shared().tables["alarms"]["message"]))
    assert "Since" in status(shared())
    charts = shared().tables["monitoring"].query("group != ''")
    assert set(charts["level"] + " " + charts["metric"]) == {"Amber recall_rate"}
    assert ((charts["value"] * charts["episodes"]).round(6) % 10 == 0).all()
    assert "ethnicity: Amber" in [axes.get_title("left") for axes in monitoring_figure(shared()).axes]

    one_reader, people = shared(personal_levels={"ethnicity": ["Amber"]}), shared(personal_groupings=("ethnicity",))
    assert "Amber" not in text(one_reader) + text(people)
    assert "ethnicity" not in text(people)
    for hidden in (one_reader, people):
        (alarm,) = hidden.tables["alarms"].query("group != ''").itertuples()
        assert alarm.level == "withheld"
        assert np.isnan([alarm.observed, alarm.expected]).all()


def test_a_file_that_lacks_a_column_gets_a_note_and_the_rest_is_watched(watch, cases):
    table = harmed(cases)
    for without in (table.drop(columns="site"), table.assign(site="")):
        tables = watch(without)
        assert 'do not record "site", so' in notes(tables)
        assert named(tables) == {("ethnicity", "Amber", "recall_rate")}
    first = table["date"] < "2025-02"
    tables = watch(table[first].drop(columns=SUBGROUPS), table[~first])
    assert 'do not record "ethnicity" in 2025-01' in notes(tables)
    assert named(tables) == {("ethnicity", "Amber", "recall_rate")}
    assert "No subgroup or site is watched" in notes(watch(table.drop(columns=[*SUBGROUPS, "site"])))


@pytest.mark.parametrize("written", [str, lambda age: f"{age // 5 * 5}-{age // 5 * 5 + 4}"], ids=["years", "bands"])
def test_live_numbers_fall_in_the_lock_s_bands_however_they_are_spread(past, tmp_path, written):
    rng, size = np.random.default_rng(0), 4000
    before = past[::5].assign(age=rng.integers(45, 75, 8000), bmi=rng.integers(18, 38, 8000))
    lock = lock_of(tmp_path, before, subgroups=["bmi"])
    live = past[:size].assign(age=rng.integers(55, 70, size), bmi=rng.integers(25, 60, size))
    live.assign(age=live["age"].map(written)).to_csv(tmp_path / "live.csv", index=False)
    config = configure(tmp_path, before[:1500], lock, monitor="live.csv", subgroups=["bmi"])
    charts = watch_as_configured(config)["monitoring"]
    counted = charts.query("metric == 'recall_rate'").groupby(["group", "level"])["episodes"].sum()
    assert counted["age"].to_dict() == {"50 to 59": (live["age"] < 60).sum(), "60 to 69": (live["age"] >= 60).sum()}
    levels = levels_in(read_lock(lock["chosen"]["locked"]))["bmi"].values()
    (highest,) = (level for level in levels if level.band[1] is None)
    assert counted["bmi"][highest.level] == (live["bmi"] >= highest.band[0]).sum()
