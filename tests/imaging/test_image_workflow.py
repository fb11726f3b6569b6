"""A cohort's `images: {folder, models}`."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from mammograms import breast, save, write_model
from studies import COHORT, planned, run, shared_text, write_extract

from doubleread.api import load_cohort
from doubleread.cli import cli
from doubleread.config.locations import STUDY
from doubleread.errors import InputError
from doubleread.imaging.models import trained_on


def write_study(folder, images, **more):
    north = {"file": "outcomes.csv", "images": images, "analyses": ["scores"], "decimal": "comma"} | more
    (folder / "study.yaml").write_text(yaml.safe_dump({"cohorts": {COHORT: north}, "inference": {"bootstrap": 100}}))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Twenty episodes of one image each. The cancers are the brighter ones."""
    monkeypatch.chdir(tmp_path)
    for number in range(20):
        pixels = breast(number, level=1500 + 50 * number, rows=160, columns=120)
        save(tmp_path / "FOLDERMARK" / f"{number}.dcm", pixels, episode=f"EPISODEMARK{number}", PatientID=f"W{number}")
    outcomes = {"episode": [f"EPISODEMARK{n}" for n in range(20)], "outcome": ["normal"] * 10 + ["cancer"] * 10}
    pd.DataFrame(outcomes).assign(first=["yes"] + ["no"] * 19).to_csv("outcomes.csv", index=False)
    write_model("a.onnx")
    return tmp_path


def test_a_run_goes_from_dicom_to_the_report_in_shards(folder):
    write_model("MODELMARK.onnx", gain=3)
    write_study(folder, {"folder": "FOLDERMARK", "models": ["a.onnx", "MODELMARK.onnx"], "shards": 2})
    assert "not scored yet" in CliRunner().invoke(cli, ["check", "study.yaml"], catch_exceptions=False).output
    done = run(folder, "--cores", "1")
    assert done.stderr.count("score_images") == 2
    assert "Scored 20 images of 20 episodes" in done.stdout and "No two images share an episode" in done.stdout
    scores = pd.read_csv(Path("results/private/images", COHORT, "scores.csv")).query("model == 'a'")
    episodes = load_cohort(COHORT, "study.yaml").data.episodes
    assert episodes.set_index("episode")["score:ai"][scores["episode"]].tolist() == pytest.approx(2 * scores["score"])
    shared = shared_text(folder)
    assert [mark for mark in ("FOLDERMARK", "MODELMARK", "EPISODEMARK", "Namemark") if mark in shared] == []

    assert planned(folder) == {}
    save(folder / "FOLDERMARK" / "new.dcm", episode="EPISODEMARK0", side="R")
    assert planned(folder).keys() >= {"score_images", "gather_scores", "build_cohort", "write_report"}
    with pytest.raises(InputError, match="not scored yet"):
        load_cohort(COHORT, "study.yaml")


def test_models_of_one_and_two_views_and_of_two_sizes_are_one_ensemble_in_shards(folder):
    for number in range(1, 20):
        pixels = breast(number, level=1000, rows=160, columns=120)
        save(folder / "FOLDERMARK" / f"mlo{number}.dcm", pixels, episode=f"EPISODEMARK{number}", view="MLO")
    write_model("MODELMARK.onnx", shape=(1, 2, 192, 96), outputs={"benign": [2, 2], "OUTPUTMARK": [1, 0]})
    images = {"folder": "FOLDERMARK", "models": ["a.onnx", "MODELMARK.onnx"], "shards": 2}
    write_study(folder, images | {"outputs": {"MODELMARK.onnx": "OUTPUTMARK"}})
    done = run(folder, "--cores", "1")
    assert "1  no score from a model of two views: its breast has no usable MLO" in done.stdout
    scores = pd.read_csv(Path("results/private/images", COHORT, "scores.csv")).query("model == 'a'")
    means = scores.pivot(index="episode", columns="view", values="score").dropna()
    ensemble = load_cohort(COHORT, "study.yaml").data.episodes.set_index("episode")["score:ai"].dropna()
    assert len(ensemble) == 19 and "EPISODEMARK0" not in ensemble
    assert ensemble[means.index].tolist() == pytest.approx((means.mean(axis=1) + means["CC"]) / 2, rel=0.02)
    assert [mark for mark in ("MODELMARK", "OUTPUTMARK") if mark in shared_text(folder)] == []


def test_the_extract_is_checked_before_its_images_are_scored(folder):
    write_extract(folder / "outcomes.csv", 600)
    columns = {
        role: role for role in ("episode", "outcome", "reader_1", "reader_2", "recall_1", "recall_2", "recall_3")
    }
    images = {"folder": "FOLDERMARK", "models": "a.onnx"}
    write_study(folder, images, columns=columns, analyses=["pathways"], sample="consecutive", lower_is_suspicious="ai")
    said = CliRunner().invoke(cli, ["check", "study.yaml"], catch_exceptions=False).output
    assert "not scored yet" in said and "recall" in said.lower()
    write_study(folder, images, columns=columns | {"outcome": "result"})
    with pytest.raises(InputError, match='no column "result"'):
        CliRunner().invoke(cli, ["check", "study.yaml"], catch_exceptions=False)


def test_another_workflow_scores_the_images_under_its_prefix(folder):
    write_study(folder, {"folder": "FOLDERMARK", "models": "a.onnx"})
    (folder / "Snakefile").write_text(f"""
configfile: "study.yaml"
module screening:
    snakefile: {str(STUDY / "workflow" / "Snakefile")!r}
    config: config
    prefix: "screening"
use rule * from screening as screening_*
""")
    built = Path("screening/results", COHORT, "data/built")
    command = [sys.executable, "-m", "snakemake", "--cores", "1", built.as_posix()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-4000:]
    assert pd.read_parquet(built.with_name("episodes.parquet"))["score:ai"].count() == 20
    assert not Path("results").exists()


def test_a_shard_s_problem_is_shown_last(folder):
    write_model("a.onnx", gain=-1)
    write_study(folder, {"folder": "FOLDERMARK", "models": "a.onnx"})
    assert "last sigmoid" in run(folder, "--cores", "1", check=False).stderr[-600:]


def test_a_model_is_not_judged_on_a_woman_that_it_was_trained_on(folder):
    write_model("a.onnx", metadata=trained_on(["w0", "W99"], "salt"))
    said = CliRunner().invoke(cli, ["images", "score", "FOLDERMARK", "--model", "a.onnx", "--output", "s.csv"]).output
    assert "1 images are of women that a model was trained on" in said
    write_study(folder, {"file": "s.csv"})
    with pytest.raises(InputError, match="1 episodes are of women that a model was trained on"):
        load_cohort(COHORT, "study.yaml")
    write_study(folder, {"file": "s.csv"}, where={"first": "no"})
    assert len(load_cohort(COHORT, "study.yaml").data.episodes) == 19
