"""The results folder: which of its files the workflow made, and which run they are of.

Run as a program, this is `make clean`. So it needs the standard library alone.
"""

import json
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from doubleread.runner.stages import STAGES

RESULTS = Path("results")
LAST_RUN = RESULTS / "logs" / "last_run.json"
OUT_OF_DATE = RESULTS / "share" / "OUT-OF-DATE.txt"


def last_run() -> dict[str, Any]:
    """Of the run that started last: the digest of its `report`, and of the `data` of each cohort that has pairing."""
    return json.loads(LAST_RUN.read_bytes()) if LAST_RUN.exists() else {}


def _cohorts() -> set[str]:
    """Those that a run began here. A copy of a cohort's folder under another name is the user's own."""
    names = {log.parent.name for log in RESULTS.glob("logs/*/build_cohort.log")}
    for info in RESULTS.glob("*/data/cohort.json"):
        with suppress(ValueError, KeyError):
            names |= {json.loads(info.read_bytes())["name"]} & {info.parts[1]}
    return names


def _made(cohort: str) -> set[Path]:
    files = ((stage.outputs(cohort) | stage.briefs([cohort]), stage.logs(cohort)) for stage in STAGES.values())
    return {Path(path) for outputs, logs in files for path in (*outputs.values(), *logs)}


def strays(current: Iterable[str | Path]) -> list[Path]:
    """What other configs made, with the pair lists of their cohorts. Where case is ignored, a file has many names."""
    kept = {path.stat()[1:3] for path in map(Path, current) if path.exists()}  # inode and device
    paths = {path for cohort in _cohorts() for path in (*_made(cohort), RESULTS / cohort / "pairs")}
    return sorted(path for path in paths if path.exists() and path.stat()[1:3] not in kept)


def set_aside(paths: Iterable[Path]) -> Path:
    """Move these out of results/, and return their new folder."""
    folder = Path("results-earlier", time.strftime("%Y-%m-%d_%H%M%S"))
    while folder.exists():
        folder = folder.with_name(folder.name + "+")
    for path in paths:
        moved = folder / path.relative_to(RESULTS)
        moved.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, moved)
        with suppress(OSError):
            os.removedirs(path.parent)
    return folder


def clean() -> None:
    """Remove what a run can make again. Pair lists, keys, results-earlier/ and users' own files stay."""
    for path in {LAST_RUN, OUT_OF_DATE, Path(".snakemake")}.union(*map(_made, _cohorts())):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)


if __name__ == "__main__":
    clean()
