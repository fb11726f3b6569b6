"""Watch one cohort's episodes since go-live against its locked pathway."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.config.monitor import Monitor
from doubleread.config.settings import Pathway
from doubleread.config.source import Source
from doubleread.results.tables import write_tables
from doubleread.runner.watching import watch_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    own = params["monitor"]
    source = Source(**own["source"])
    tables = watch_cohort(own["name"], source, Monitor(**own["monitor"]), Pathway(**own["pathway"]))
    write_tables(tables, outputs, source.synthetic or bool(source.reconstruct))


if __name__ == "__main__":
    run_job(main, snakemake)
