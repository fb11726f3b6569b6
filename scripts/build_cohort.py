"""Rebuild a bundled cohort or read an extract, and write it with its data check."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.config import Source
from doubleread.datacheck import data_check
from doubleread.jobs import run_job
from doubleread.loading import cohort_from
from doubleread.tables import write_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    cohort = cohort_from(params["name"], Source(**params["source"]), tuple(params["analyses"]), params["seed"])
    tables = data_check(cohort)
    cohort.save(Path(outputs["data"][0]).parent)
    write_tables(tables, outputs, cohort.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
