"""The whole workflow on an extract, and on one ten times its size; and each stage against just reading its input."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

import doubleread
from benchmarks import Result
from benchmarks.measure import DOUBLEREAD, command, timed
from doubleread.cohort import Cohort
from doubleread.config.vocabulary import Analysis
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import read_table
from doubleread.runner.cohort_files import saved_cohort
from doubleread.runner.stages import tables_for

_CONFIG = "cohorts: {north: {file: extract.csv, subgroups: [round], development: {share: 0.1}, synthetic: true}}"


def _write_extract(cohort: Cohort, copies: int, path: Path) -> None:
    """Victoria under our own headers, each copy with other episodes and clients and slightly other scores."""
    episodes, readers = cohort.episodes, cohort.reads["reader"].to_numpy().reshape(-1, 2)
    base = episodes[["outcome", "recall_1", "recall_2", "device"]].assign(
        recall_3=episodes["recall_3"].astype("Int8").replace(-1, pd.NA),
        reader_1=readers[:, 0],
        reader_2=readers[:, 1],
        date=episodes["date"].dt.strftime("%Y-%m-%d"),
        round=episodes["group:round"],
    )
    with path.open("wb") as file:
        for copy in range(copies):
            ids = {"episode": base.index + copy * len(base), "client": episodes["client"] + copy * len(base)}
            table = pa.Table.from_pandas(base.assign(**ids, score=(episodes["score:ai"] + copy * 1e-8).round(8)))
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=not copy))


def _inputs(folder: Path) -> dict[str, Callable[[], Any]]:
    """For each job, the least that reads its input."""
    results = folder / "results" / "north"

    def tables(*analyses: Analysis) -> Callable[[], Any]:
        return lambda: [read_table(results / "tables" / f"{name}.csv") for name in tables_for(analyses)]

    return {
        "north/build_cohort": lambda: pyarrow.csv.read_csv(
            folder / "extract.csv", pyarrow.csv.ReadOptions(use_threads=False)
        ),
        **{
            f"north/{rule}": lambda: saved_cohort(results / "data")
            for rule in ("check_data", "fit_readers", "evaluate_scores", "evaluate_pathways")
        },
        "north/advise_pairing": lambda: FittedReaders.load(results / "data" / "readers.json"),
        "north/draw_pairing": tables("pairing"),
        "north/draw_pathways": tables("pathways"),
        "north/draw_scores": tables("scores"),
        "gommers2024": tables("pairing"),
        "frazer2022": tables("scores", "pathways"),
        "write_report": tables("pairing", "scores", "pathways"),
    }


def _measure(cohort: Cohort, copies: int) -> tuple[float, float, dict[str, str]]:
    with tempfile.TemporaryDirectory() as name:
        folder, stages = Path(name), {}
        _write_extract(cohort, copies, folder / "extract.csv")
        (folder / "study.yaml").write_text(_CONFIG)
        seconds, memory = command([DOUBLEREAD, "run", "study.yaml", "--cores", "2"], folder)
        for job, read in _inputs(folder).items():
            took = float(re.findall(r"took ([\d.]+) s", (folder / "results" / "logs" / f"{job}.log").read_text())[0])
            stages[job.removeprefix("north/")] = f"{took:.1f} s, {took / timed(read):.0f} times"
    return seconds, memory, stages


def run() -> list[Result]:
    cohort = doubleread.load_cohort("victoria").data
    (small, _, stages), (large, memory, large_stages) = (_measure(cohort, copies) for copies in (1, 10))
    measured = f"{large:.0f} s against {small:.0f} s: {large / small:.1f} times, in {memory:.1f} GB"
    return [
        ("The whole workflow on 5.7 million episodes, against 569,292", measured, "12 times", large / small <= 12),
        *(
            (f"`{job}` against reading its input", f"{stages[job]}; tenfold: {large_stages[job]}", "", True)
            for job in stages
        ),
    ]
