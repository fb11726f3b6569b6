"""The workflow as a module of another Snakefile, as Snakedeploy and the workflow catalogue load it."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml
from filelock import FileLock
from studies import write_extract

from doubleread.config.locations import STUDY
from doubleread.results.tables import read_table
from doubleread.runner.study import load_study, workflow_study

STUDY_TEXT = """
cohorts:
  007: {file: extract.csv, analyses: [scores], where: {unit: 1.10}}
inference: {bootstrap: 200}
"""


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


@pytest.fixture
def config(tmp_path):
    """A study in a folder of its own, with a name and a value that Snakemake would read as other numbers."""
    (tmp_path / "config").mkdir()
    extract = tmp_path / "config" / "extract.csv"
    write_extract(extract, 1000)
    extract.write_bytes(extract.read_bytes().replace(b"WHEREMARK", b"1.10"))
    (tmp_path / "config" / "config.yaml").write_text(STUDY_TEXT)
    return tmp_path / "config" / "config.yaml"


def as_section(config):
    config.write_text("samples: [a, b]\nscreening:" + STUDY_TEXT.replace("\n", "\n  "))


def test_another_workflow_runs_the_study_from_its_own_config_and_uses_the_results(tmp_path, config):
    as_section(config)
    (tmp_path / "Snakefile").write_text(f"""
configfile: "config/config.yaml"
module screening:
    snakefile: {str(STUDY / "workflow" / "Snakefile")!r}
    config: config["screening"]
    prefix: "screening"
use rule * from screening as screening_*
rule all:
    input: "screening/results/share/report.html"
    output: "copy.html"
    default_target: True
    run: Path(output[0]).write_bytes(Path(input[0]).read_bytes())
""")
    done = snakemake(tmp_path)
    assert done.returncode == 0, done.stderr[-4000:]
    assert "007" in (tmp_path / "copy.html").read_text(encoding="utf-8")
    assert [path.parent.name for path in tmp_path.glob("screening/results/*/tables")] == ["007"]
    assert len(read_table(tmp_path / "screening" / "results" / "007" / "tables" / "ai_reader.csv"))
    assert not (tmp_path / "results").exists()


def test_a_deployed_copy_plans_its_own_cohorts_alone_and_admits_one_run(tmp_path, config, monkeypatch):
    """The Snakefile comes from a hosted repository, which git is told to find in a folder."""
    source = tmp_path / "host" / "owner" / "doubleread"
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'url.{tmp_path / 'host'}/.insteadOf=https://git.invalid/'")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("workflow", "scripts"):
        shutil.copytree(STUDY / name, source / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m all", "tag v1"):
        subprocess.run(["git", *command.split()], cwd=source, check=True, capture_output=True)
    shutil.copytree(STUDY / "profiles", tmp_path / "profiles")
    (tmp_path / "workflow").mkdir()
    (tmp_path / "workflow" / "Snakefile").write_text("""
configfile: "config/config.yaml"
module doubleread:
    snakefile: gitlab("owner/doubleread", host="git.invalid", path="workflow/Snakefile", tag="v1")
    config: config
use rule * from doubleread
""")
    done = snakemake(tmp_path, "--dry-run")
    assert set(re.findall(r"wildcards: cohort=(.*)", done.stdout)) == {"007"}, done.stderr
    assert "results/share/report.html" in done.stdout
    with FileLock(tmp_path / ".snakemake" / "doubleread.lock"):
        assert "Another run is at work" in snakemake(tmp_path).stderr


@pytest.mark.parametrize("section", [False, True])
@pytest.mark.parametrize("over", [{}, {"seed": 5, "inference": {"level": 0.9}}])
def test_a_config_means_in_a_module_what_it_means_alone(config, section, over):
    expected, given = load_study([config], over), yaml.safe_load(STUDY_TEXT)
    given |= over | {"inference": given["inference"] | over.get("inference", {})}
    if section:
        as_section(config)
    assert workflow_study(given, [config]) == expected


def test_the_importing_workflow_s_own_cohorts_are_not_taken_for_the_module_s(config, monkeypatch):
    monkeypatch.chdir(config.parent)
    given = {"cohorts": {"south": {"file": "extract.csv"}}}
    assert workflow_study(given, [config]) == load_study([], given)


def test_the_rules_reach_into_snakemake_for_its_list_of_config_files_alone():
    files = [STUDY / "Snakefile", STUDY / "workflow" / "Snakefile", *STUDY.glob("workflow/rules/*.smk")]
    used = {name for file in files for name in re.findall(r"\bworkflow\.(?!rst)(\w+)", file.read_text("utf-8"))}
    assert used == {"configfiles"}
