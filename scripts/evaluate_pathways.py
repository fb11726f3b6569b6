"""Evaluate the AI pathways of one cohort."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.config.settings import PathwaySettings
from doubleread.pathways.analysis import analyse_pathways
from doubleread.results.tables import write_tables
from doubleread.runner.cohort_files import saved_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    cohort = saved_cohort(Path(inputs["info"]).parent)
    settings = PathwaySettings(**{name: params[name] for name in PathwaySettings.model_fields})
    write_tables(analyse_pathways(cohort, settings, params["kept_reader"]), outputs, cohort.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
