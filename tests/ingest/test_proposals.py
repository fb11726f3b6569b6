"""`init` on files whose headers say little, and `check` on files with several faults at once."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from ingest.extracts import table

from doubleread.cli.check import check
from doubleread.cli.init import init
from doubleread.config import load_study
from doubleread.errors import InputError
from doubleread.runner.in_memory import build_cohort

SIZE = 1500


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def rows():
    """Three rounds of 500 women, under our own headers."""
    rng = np.random.default_rng(1)
    cancer, round_ = rng.random(SIZE) < 0.05, np.arange(SIZE) % 3
    suspicion = rng.normal(size=SIZE) + 2.6 * cancer
    first, second, third = (suspicion + rng.normal(0, 0.6, (3, SIZE)) > 1.8).astype(int)
    final, reader = np.where(first == second, first, third), rng.integers(0, 6, SIZE)
    days = pd.to_timedelta(
        760 * round_ + rng.integers(0, 25, SIZE) + np.repeat(rng.integers(0, 300, SIZE // 3), 3), "D"
    )
    columns = {"episode": [f"A{n:05d}" for n in rng.permutation(SIZE)], "client": 70_000 + np.arange(SIZE) // 3}
    columns |= {"round": round_ + 1, "date": pd.Timestamp("2014-01-01") + days}
    columns |= {"reader_1": reader + 11, "reader_2": (reader + rng.integers(1, 6, SIZE)) % 6 + 11}
    columns |= {"recall_1": first, "recall_2": second, "recall_3": np.where(first == second, "", third.astype(str))}
    columns |= {"final_recall": final, "outcome": cancer.astype(int)}
    return pd.DataFrame(columns | {"score": (suspicion + rng.normal(size=SIZE)).round(3)})


def propose(**files):
    for name, contents in files.items():
        contents.to_csv(f"{name}.csv", index=False)
    arguments = [f"{name}.csv" for name in files]
    steps = CliRunner().invoke(init, [*arguments, "-o", "study.yaml"], catch_exceptions=False).output
    with open("study.yaml", encoding="utf-8") as config:
        text = config.read()
    return next(iter(yaml.safe_load(text)["cohorts"].values())), text, steps


def size_of_proposal(**told):
    overrides = {"cohorts": dict.fromkeys(load_study(["study.yaml"]).cohorts, told)}
    (config,) = load_study(["study.yaml"], overrides).cohorts.values()
    cohort = build_cohort(config)
    return len(cohort.episodes), cohort.episodes["cancer"].sum(), cohort.scored.sum()


def test_an_outcome_and_a_score_are_told_by_their_values(rows):
    names = {"episode": "Untersuchung", "date": "Tag", "outcome": "Karzinom", "score": "Wert"}
    names |= {role: role for role in ("recall_1", "recall_2", "recall_3")}
    others = {"Dichte": np.arange(SIZE) % 4, "Alter": 50 + np.arange(SIZE) % 20, "Abklärung": rows["final_recall"]}
    proposal, _, _ = propose(daten=rows[list(names)].rename(columns=names).assign(**others))
    assert proposal["columns"] == names
    assert size_of_proposal() == (SIZE, rows["outcome"].sum(), SIZE)


@pytest.mark.parametrize(
    "roles", [["outcome", "recall_1", "recall_2"], ["recall_2"], ["reader_1"], ["recall_3", "final_recall"]]
)
def test_columns_that_are_not_recognised_are_asked_for(rows, roles):
    names = dict(zip(roles, ["Eins", "Zwei", "Drei"], strict=False))
    proposal, text, steps = propose(daten=rows.rename(columns=names))
    assert not proposal["columns"].keys() & names.keys()
    assert all(f"`{role}`" in steps and f"# {header}: " in text for role, header in names.items())


@pytest.mark.parametrize(
    ("dropped", "renamed", "key"),
    [
        (["episode", "date"], {"round": "EpisodeID"}, ["client", "EpisodeID"]),
        (["episode", "date"], {}, ["client", "round"]),
        (["episode", "round"], {}, ["client", "date"]),
    ],
)
def test_a_key_of_several_columns_is_found_in_both_files(rows, dropped, renamed, key):
    screens = rows.drop(columns=dropped).rename(columns=renamed)
    vendor = screens[[*key, "score"]].rename(columns={"client": "PID"})[::-1]
    proposal, _, _ = propose(vendor=vendor, screens=screens.drop(columns="score"))
    assert (proposal["file"], proposal["columns"]["episode"]) == ("screens.csv", key)
    assert proposal["join"] == [{"file": "vendor.csv", "episode": ["PID", key[1]]}]
    assert size_of_proposal() == (SIZE, rows["outcome"].sum(), SIZE)


def test_years_a_vendors_breasts_and_a_registry_in_any_order(rows):
    screens = rows.drop(columns=["outcome", "score"]).rename(columns={"client": "Kvinna"})
    vendor = rows[["episode", "score"]].set_axis(["Acc", "Malignancy"], axis=1)
    vendor = pd.concat([vendor.assign(Lat="L"), vendor.assign(Lat="R", Malignancy=-9.5)])
    cancers = rows[rows["outcome"] == 1]
    registry = pd.DataFrame({"Lopnr": cancers["client"], "Born": "1955-03-02", "DiagnosisDate": cancers["date"]})
    registry["TumourGrade"] = 1 + registry.index % 3
    registry["Diagnosis"] = "C50"
    early = screens["round"] == 1
    proposal, text, steps = propose(registry=registry, vendor=vendor, a=screens[early], b=screens[~early].iloc[:, ::-1])
    assert (proposal["file"], proposal["columns"]["client"]) == (["a.csv", "b.csv"], "Kvinna")
    assert proposal["join"] == [{"file": "vendor.csv", "episode": "Acc", "side": "Lat"}]
    of_registry = {"file": "registry.csv", "client": "Lopnr", "date": "DiagnosisDate", "subgroups": "TumourGrade"}
    assert proposal["cancers"] == of_registry
    assert "Set `follow_up`" in steps
    assert not re.search(r"70\d\d\d|A\d{5}|1955", text)
    assert size_of_proposal(follow_up={"until": "2025-12-31", "months": 24}) == (SIZE, len(cancers), SIZE)


@pytest.mark.parametrize("of_the_episode", [[], ["score"]])
def test_every_score_per_image_in_the_extract_itself_is_proposed(rows, of_the_episode):
    episodes = rows[["episode", "outcome", *of_the_episode]]
    images = pd.concat(episodes.assign(side=side, view=view) for side in "LR" for view in ("CC", "MLO"))
    dose, first, second = np.random.default_rng(2).random((3, len(images)))
    proposal, _, _ = propose(images=images.assign(dose=1 + dose, model_1=first, model_2=second))
    assert proposal["images"]["columns"]["score"] == ["model_1", "model_2"]
    assert list(proposal["columns"].get("score", {}).values()) == of_the_episode


def test_an_empty_column_gets_no_role(rows):
    either = rows["recall_1"] | rows["recall_2"]
    proposal, _, _ = propose(extract=rows.assign(recall_3="", final_recall=either))
    assert ("recall_3" in proposal["columns"], proposal["programme"]["arbitration"]) == (False, "none")


def test_a_file_that_shares_no_ids_is_named(rows):
    _, _, steps = propose(screens=rows, other=pd.DataFrame({"Acc": [f"B{n}" for n in range(99)], "AI": 0.5}))
    assert "other.csv shares no ids with screens.csv" in steps


def test_the_rule_of_arbitration_shows_in_the_records(rows):
    words = {0: "RR", 1: "RC", "0": "RR", "1": "RC"}
    rows = rows.assign(recall_3=rows["recall_3"].mask(rows["recall_1"] & rows["recall_2"] == 1, "1"))
    proposal, _, _ = propose(
        extract=rows.assign(**{role: rows[role].map(words) for role in rows.filter(like="recall")})
    )
    assert proposal["programme"]["arbitration"] == "any_recall"
    assert proposal["codes"] == {"recall": {"recall": [], "clear": [], "exclude": []}}


def test_each_code_is_listed_with_its_rates_and_given_no_meaning(rows):
    proposal, text, _ = propose(extract=rows.assign(recall_1=2 - rows["recall_1"], recall_2=2 - rows["recall_2"]))
    flagged = rows[rows["recall_1"] == 1]
    expected = f'"1" {len(flagged)} {flagged["final_recall"].mean():.1%} {flagged["outcome"].mean():.1%}'
    assert expected in " ".join(text.split())
    assert not any(proposal["codes"]["recall"].values())


def test_na_and_a_blank_outcome_are_listed_as_codes(rows):
    outcome = np.select([rows["outcome"] == 1, rows["final_recall"] == 1], ["M", "NA"], "")
    _, text, _ = propose(extract=rows.assign(outcome=outcome))
    assert re.search(rf'"NA", as blank +{(outcome == "NA").sum()} +100.0%', text)
    assert re.search(rf"# blank +{(outcome == '').sum():,} +0.0%", text)


def problems(rows, **keys):
    rows.to_csv("extract.csv", index=False)
    with open("study.yaml", "w") as config:
        yaml.safe_dump({"cohorts": {"c": {"file": "extract.csv", **keys}}}, config)
    with pytest.raises(InputError) as error:
        CliRunner().invoke(check, ["study.yaml"], catch_exceptions=False)
    return error.value.problems


def test_faults_in_cells_do_not_hide_those_of_the_cohort():
    rows = table(200, date=["01/02/2019", "03/04/2019"], recall_3=["1", "", "0", "1", *[""] * 6])
    rows["score"] = 1 - rows["score"].astype(float)
    rows.loc[4, "recall_1"], rows.loc[10:40, "reader_1"] = "TR", ""
    found = problems(rows, subgroups=["Dates"])
    remedies = ["`date_order: day_first`", "write `date`", '"TR" is not', "Still to place: TR"]
    remedies += [
        "`programme: {arbitration: any_recall}`",
        "`accept_exclusions: [missing_reader]`",
        "`lower_is_suspicious: [ai]`",
    ]
    assert [sum(remedy in problem for problem in found) for remedy in remedies] == [1] * len(found)


def test_a_forgotten_code_of_the_outcome_raises_no_false_alarm():
    rows = table(400).replace("interval", "normal")
    rows.loc[1, "outcome"] = "IC"
    assert ["IC" in problem for problem in problems(rows)] == [True, True]


def test_a_fault_in_the_layout_does_not_hide_those_in_cells():
    found = "\n".join(problems(table(recall_1=["RC"]), columns={"recall_1": "recall_1", "score": "score"}))
    assert "Add `outcome: HEADER`" in found
    assert '"RC" is not in codes.recall' in found


def test_the_lists_to_paste_keep_what_was_understood(folder):
    rows = table()
    rows.loc[4, "recall_1"] = "no: technical"
    block = problems(rows)[-1].partition("\n")[2]
    codes = yaml.safe_load(block.replace("exclude: []", f"exclude: [{block.rpartition('place: ')[2]}]"))
    assert codes == {"recall": {"recall": [1], "clear": [0], "exclude": ["no: technical"]}}
    assert len(folder.read(rows, codes=codes).episodes) == 99
