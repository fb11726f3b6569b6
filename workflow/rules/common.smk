# Load and validate the config before any job starts, and help the rules to declare themselves.

import os
import re
import sys
import time
from pathlib import Path

from doubleread.catalogue import COHORT_FILES, FIGURES, TABLES, tables_for
from doubleread.config import load_study
from doubleread.config.settings import PathwaySettings
from doubleread.errors import InputError
from doubleread.fingerprints import file_digests, library_digest
from doubleread.jobs import PROBLEM
from doubleread.loading import analyses_of
from doubleread.locations import PACKAGE
from doubleread.locking import lock_folder
from doubleread.report.provenance import disclosure_params, provenance

STARTED = time.time()
ENVIRONMENT = Path(workflow.basedir, "envs/environment.yaml")
os.environ.update(DOUBLEREAD_LIBRARY=str(PACKAGE.parent))  # for envs/environment.post-deploy.sh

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


wildcard_constraints:
    cohort=one_of(COHORTS),


def tables(stage):
    """A stage's tables, as named outputs."""
    return {table: f"results/{{cohort}}/tables/{table}.csv" for table in TABLES[stage]}


def cohort_data():
    return [f"results/{{cohort}}/data/{file}" for file in COHORT_FILES]


def cohort_results(cohort, analyses=None):
    """What `doubleread.results.load_results` needs of one cohort, for all its analyses or for some."""
    names = tables_for([each for each in ANALYSES[cohort] if analyses is None or each in analyses])
    return [f"results/{cohort}/data/cohort.json", *(f"results/{cohort}/tables/{name}.csv" for name in names)]


def sections(cohort, *names, **parts):
    """A rule's params: just the sections of the config that it depends on, and a digest of the library."""
    wanted = dict.fromkeys(names, True) | parts
    return COHORTS[cohort].settings.model_dump(mode="json", include=wanted) | {"library": library_digest()}


def cohort_params(wildcards):
    source = COHORTS[wildcards.cohort].source
    stated = source.as_params()
    stated.get("programme", {}).pop("kept_reader", None)
    return {
        "name": wildcards.cohort,
        "source": stated,
        "analyses": list(ANALYSES[wildcards.cohort]),
        "seed": COHORTS[wildcards.cohort].settings.seed if source.reconstruct else None,
        "files": file_digests(source.files),
        "library": library_digest(),
    }


def pathway_params(wildcards):
    kept_reader = COHORTS[wildcards.cohort].source.programme.kept_reader
    return sections(wildcards.cohort, *PathwaySettings.model_fields) | {"kept_reader": kept_reader}


def figure_params(wildcards):
    return disclosure_params(COHORTS[wildcards.cohort]) | {"library": library_digest(presentation=True)}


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
