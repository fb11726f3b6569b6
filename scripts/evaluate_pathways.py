"""Evaluate the AI pathways of one cohort, and choose among them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.advice.pathways import recommend_pathways
from doubleread.config.settings import PathwaySettings
from doubleread.monitoring.drafts import save_drafts
from doubleread.monitoring.validation import locked_table
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.costs import COSTED_TABLES
from doubleread.pathways.judging import judge
from doubleread.results.tables import write_tables
from doubleread.runner.cohort_files import saved_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    sections: dict[str, Any] = params | {"costs": params["goal_costs"], "minutes": None}
    settings = PathwaySettings(**{name: sections[name] for name in PathwaySettings.model_fields})
    cohort = saved_cohort(Path(inputs["cohort"]).parent, ids=any(each.locked for each in settings.pathways.values()))
    judged = judge(cohort, settings, params["kept_reader"])
    tables, workload = uncosted_tables(judged, settings)
    tables |= recommend_pathways(judged, settings.recommend.worthwhile) | {"locked": locked_table(judged, settings)}
    save_drafts(judged, outputs["tuned"])
    workload.save(outputs["workload"])
    tables = {f"uncosted_{name}" if name in COSTED_TABLES else name: table for name, table in tables.items()}
    write_tables(tables, outputs, cohort.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
