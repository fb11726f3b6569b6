"""Set the bundled cohorts' results beside the published numbers."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.papers.reproduction.table import reproduction_page, reproduction_table
from doubleread.results.files import write_text
from doubleread.results.loaded import load_results
from doubleread.results.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    table = reproduction_table(load_results(inputs), params["rebuilds"])
    write_table(table, outputs["table"], synthetic=True)
    write_text(outputs["page"], reproduction_page(table))


if __name__ == "__main__":
    run_job(main, snakemake)
