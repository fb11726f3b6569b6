"""The reader model against lme4 on a real reader study, and the pairing advice for Norway."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import doubleread
from benchmarks import Result
from benchmarks.measure import timed
from doubleread.readers.fit import fit_exact
from doubleread.readers.patterns import Reads

_LME4 = """
suppressMessages(library(lme4))
reads <- read.csv(commandArgs(TRUE)[1])
fit <- function(part) glmer(y ~ 0 + factor(reader) + (1 | case), part, binomial, glmerControl("bobyqa"), nAGQ = 25)
seconds <- system.time(fits <- suppressWarnings(lapply(split(reads, reads$cancer), fit)))[["elapsed"]]
cat(seconds, sum(sapply(fits, logLik)))
"""


def _against_lme4() -> Result:
    what, reference = (
        "The `exact` fit of both classes of the VIPER study, against lme4",
        os.environ.get("DOUBLEREAD_REFERENCE"),
    )
    if not reference:
        return what, "skipped: DOUBLEREAD_REFERENCE is not set", "", False
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(lme4)"], capture_output=True).returncode
    ):
        return what, "skipped: it needs R with lme4 (Debian's r-cran-lme4)", "", False
    cohort = doubleread.load_cohort("viper", Path(reference, "viper", "config.yaml")).data
    ours, reads = timed(lambda: fit_exact(Reads.of(cohort)), 5), Reads.of(cohort)
    columns = {
        "case": reads.episode,
        "reader": reads.reader,
        "y": reads.recall * 1,
        "cancer": reads.cancer[reads.episode],
    }
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame(columns).to_csv(file.name, index=False)
        output = subprocess.run(["Rscript", "-e", _LME4, file.name], capture_output=True, text=True, check=True).stdout
    theirs, log_likelihood = map(float, output.split())
    apart = abs(log_likelihood - fit_exact(reads).log_likelihood.sum())
    measured = f"{ours:.3f} s against {theirs:.1f} s: {theirs / ours:.0f} times; log-likelihoods {apart:.0e} apart"
    return what, measured, "100 times", theirs / ours >= 100


def _advice() -> Result:
    norway = doubleread.load_cohort("norway")
    seconds = timed(lambda: doubleread.recommend(norway), 1)
    return "The advice for Norway, with its fits and uncertainty", f"{seconds:.1f} s", "20 s", seconds <= 20


def run() -> list[Result]:
    return [_against_lme4(), _advice()]
