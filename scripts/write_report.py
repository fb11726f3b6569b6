"""Write the report and the workbook that may be shared."""

from typing import TYPE_CHECKING, Any

from doubleread.present.report.publish import publish
from doubleread.results.loaded import load_results
from doubleread.results.tables import read_table
from doubleread.runner.jobs import run_job
from doubleread.sharing.disclosure import Rules

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    rules = {name: Rules.load(inputs["key"], own) for name, own in params["disclosure"].items()}
    reproduction = read_table(inputs["reproduction"][0]) if inputs["reproduction"] else None
    publish(load_results(inputs["results"]), rules, params["provenance"], inputs["figures"], reproduction, outputs)


if __name__ == "__main__":
    run_job(main, snakemake)
