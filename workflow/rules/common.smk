# Load and validate the config before any job starts, and help the rules to declare themselves.

import os
import re
import shlex
import sys
import time
from pathlib import Path

from doubleread.results.catalogue import COHORT_FILES, FIGURES, stages_for, tables_for, tables_of
from doubleread.runner.study import load_study
from doubleread.errors import InputError
from doubleread.runner.fingerprints import library_digest
from doubleread.runner.jobs import PROBLEM
from doubleread.runner.loading import analyses_of
from doubleread.config.locations import PACKAGE
from doubleread.runner.locking import lock_folder
from doubleread.runner.provenance import disclosure_params, provenance
from doubleread.runner.stages import lineage, stage_params
from doubleread.config.vocabulary import COUNTRIES

STARTED = time.time()
ENVIRONMENT = Path(workflow.basedir, "envs/environment.yaml")
os.environ.update(DOUBLEREAD_LIBRARY=str(PACKAGE.parent))  # for envs/environment.post-deploy.sh

# Snakemake puts the interpreter's path into a shell command unquoted, so one with a space has to go by the PATH.
if shlex.quote(sys.executable) != sys.executable:
    folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([folder, *os.get_exec_path()]))

# No `configfile:` directive: Snakemake's deep merge would keep the default cohorts beside the user's.
try:
    COHORTS = load_study(workflow.configfiles, workflow.config_settings.config).cohorts
    ANALYSES = {name: analyses_of(cohort) for name, cohort in COHORTS.items()}
    LOCK = lock_folder() if workflow.is_main_process else None
except InputError as error:
    sys.exit(f"\n{error}\n")


def one_of(names):
    """A wildcard constraint that matches these names alone."""
    return "|".join(map(re.escape, names)) or "(?!)"


def cohorts_with(analysis):
    return [name for name in COHORTS if analysis in ANALYSES[name]]


REBUILDS = {name: cohort.source.reconstruct for name, cohort in COHORTS.items() if cohort.source.reconstruct}
# Victoria's readers are illustrative, so they stay out of the panels where one of the paper's own countries is there.
PAIRING_PANELS = [
    name
    for name in cohorts_with("pairing")
    if REBUILDS.get(name) != "victoria" or set(REBUILDS.values()).isdisjoint(COUNTRIES)
]
AI_ANALYSES = ["scores", "pathways"]
PAPER_COHORTS = {
    "gommers2024": PAIRING_PANELS,
    "frazer2022": cohorts_with("scores"),
    "reproduction.csv": REBUILDS,
    "reproduction.md": REBUILDS,
}
PAPER_TARGETS = [f"results/papers/{target}" for target, cohorts in PAPER_COHORTS.items() if cohorts]


wildcard_constraints:
    cohort=one_of(COHORTS),


def tables(stage):
    """A stage's tables, as named outputs."""
    return {table: f"results/{{cohort}}/tables/{table}.csv" for table in tables_of(stage)}


def cohort_data():
    """A cohort's files, and last the mark that they are from a build that finished."""
    return [*(f"results/{{cohort}}/data/{file}" for file in COHORT_FILES), "results/{cohort}/data/built"]


def cohort_results(cohort, analyses=None):
    """What `doubleread.results.loaded.load_results` needs of one cohort, for all its analyses or for some."""
    names = tables_for([each for each in ANALYSES[cohort] if analyses is None or each in analyses])
    return [f"results/{cohort}/data/cohort.json", *(f"results/{cohort}/tables/{name}.csv" for name in names)]


def stage(name):
    """The params of a stage, for the rule's cohort."""
    return lambda wildcards: stage_params(COHORTS[wildcards.cohort], ANALYSES[wildcards.cohort], name)


def behind(cohort, analyses):
    """For the params of a rule that reads the tables of these analyses."""
    return lineage(
        COHORTS[cohort], ANALYSES[cohort], stages_for([each for each in analyses if each in ANALYSES[cohort]])
    )


def figure_params(analysis):
    return lambda wildcards: disclosure_params(COHORTS[wildcards.cohort]) | {
        "after": behind(wildcards.cohort, [analysis]),
        "library": library_digest(presentation=True),
    }


def paper_params(cohorts, analyses):
    """The cohorts are listed because their order decides the panels and the files' names."""
    return lambda wildcards: {
        "cohorts": list(cohorts),
        "levels": [COHORTS[name].settings.inference.level for name in cohorts],
        "rebuilds": {name: REBUILDS[name] for name in cohorts if name in REBUILDS},
        "after": [behind(name, analyses) for name in cohorts],
        "library": library_digest(presentation=True),
    }


def report_params(wildcards):
    return {
        "disclosure": {name: disclosure_params(cohort) for name, cohort in COHORTS.items()},
        "provenance": {name: provenance(cohort) for name, cohort in COHORTS.items()},
        "library": library_digest(presentation=True),
    }


def captioned(figure):
    """A cohort's figure, marked for `snakemake --report`."""
    caption = Path(workflow.basedir, "workflow/report", f"{figure}.rst")
    path = f"results/{{cohort}}/figures/{figure}.png"
    return report(path, caption=str(caption), category="{cohort}", labels={"figure": figure})


def scaled(base, per_input_mb=0):
    """A resource that grows with a job's input, and with each new attempt."""
    return lambda wildcards, input, attempt: round(attempt * (base + per_input_mb * input.size_mb))


def show_summary():
    summary = Path("results/summary.txt")
    if summary.exists() and summary.stat().st_mtime >= STARTED:
        print("", summary.read_text(encoding="utf-8"), sep="\n")


def show_problems():
    """Put what the user has to mend last on the terminal, wherever the failed jobs ran."""
    for log in sorted(Path("results/logs").rglob("*.log")):
        if log.stat().st_mtime >= STARTED:
            lines = [line for line in log.read_text(encoding="utf-8").splitlines() if line.startswith(PROBLEM)]
            if lines:
                print("", *(line.removeprefix(PROBLEM) for line in lines), "", sep="\n", file=sys.stderr)
