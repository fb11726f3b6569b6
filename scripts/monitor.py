"""Watch one cohort's episodes since go-live against its locked pathway."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.config.monitor import Monitor
from doubleread.config.pathway import Pathway
from doubleread.config.source import Source
from doubleread.monitoring.watch import watch_cohort
from doubleread.results.tables import write_tables
from doubleread.words import write_worded

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    watched = params["monitor"]
    source = Source(**watched["source"])
    tables = watch_cohort(watched["name"], source, Monitor(**watched["monitor"]), Pathway(**watched["pathway"]))
    synthetic = source.synthetic or bool(source.reconstruct)
    write_tables(tables, outputs, synthetic)
    write_worded(tables, outputs, synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
