"""Add the costs to the tables of one cohort's pathways."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.config.settings import Costs, Minutes
from doubleread.pathways.costs import Workload, with_costs
from doubleread.results.loaded import load_results
from doubleread.results.tables import write_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    (uncosted,) = load_results(inputs[name] for name in ("cohort", "uncosted_pathways", "uncosted_score_comparison"))
    costs = Costs(**params["costs"]) if params["costs"] else None
    minutes = Minutes(**params["minutes"]) if params["minutes"] else None
    tables = with_costs(dict(uncosted.tables), Workload.load(inputs["workload"]), costs, minutes, params["level"])
    write_tables(tables, outputs, uncosted.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
