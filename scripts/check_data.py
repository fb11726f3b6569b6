"""Write the data check of one cohort."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.cohort import Cohort
from doubleread.datacheck import data_check
from doubleread.jobs import run_job
from doubleread.tables import write_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    cohort = Cohort.load(Path(inputs[0]).parent)
    write_tables(data_check(cohort), outputs, cohort.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
