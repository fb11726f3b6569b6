"""Write the report and the workbook that may be shared."""

from typing import TYPE_CHECKING, Any

from doubleread.jobs import run_job
from doubleread.report.disclosure import Rules
from doubleread.report.publish import publish
from doubleread.results import load_results
from doubleread.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    rules = {name: Rules.load(inputs["key"], own) for name, own in params["disclosure"].items()}
    reproduction = read_table(inputs["reproduction"][0]) if inputs["reproduction"] else None
    publish(load_results(inputs["results"]), rules, params["provenance"], inputs["figures"], reproduction, outputs)


if __name__ == "__main__":
    run_job(main, snakemake)
