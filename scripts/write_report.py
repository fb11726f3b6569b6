"""Write the report and the workbook that may be shared, and the reader audit that may not."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.papers.reproduction.table import role_summary
from doubleread.present.report.audit import write_audit
from doubleread.present.report.publish import publish
from doubleread.results.loaded import load_results
from doubleread.results.tables import read_table
from doubleread.runner.provenance import versions
from doubleread.sharing.disclosure import SharingRules

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    cohorts, reproduction = load_results(inputs["results"]), None
    rules = {name: SharingRules(**stated) for name, stated in params["disclosure"].items()}
    if inputs["reproduction"]:
        numbers = read_table(inputs["reproduction"][0])
        reproduction = numbers, role_summary(numbers)
    write_audit(cohorts, inputs["audit_figures"], outputs["audit"])
    publish(
        cohorts, rules, params["provenance"], versions(), inputs["figures"], reproduction, outputs, params["papers"]
    )


if __name__ == "__main__":
    run_job(main, snakemake)
