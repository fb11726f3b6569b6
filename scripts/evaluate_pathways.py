"""Replay the AI pathways of one cohort, and store their estimates."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.config.load import settings_with
from doubleread.monitoring.drafts import save_drafts
from doubleread.monitoring.validation import locked_table
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.costs import COSTED_TABLES
from doubleread.pathways.evidence import pathway_estimates
from doubleread.pathways.judging import judge
from doubleread.pathways.review import changed_cancers
from doubleread.results.tables import papers_wanted, write_tables
from doubleread.runner.cohort_files import save_changed_cancers, saved_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    sections = {name: params[name] for name in ("seed", "pathways", "tuning", "detection", "interaction")}
    needs = dict(params["threshold_needs"])
    settings = settings_with(inference=params["intervals"] | {"margins": needs.pop("margins")}, **sections, **needs)
    has_lock = any(pathway.locked for pathway in settings.pathways.values())
    cohort = saved_cohort(Path(inputs["cohort"]).parent, ids=has_lock)
    judged = judge(cohort, settings, params["kept_reader"])
    tables, workload = uncosted_tables(judged, settings, papers_wanted(outputs))
    tables["locked"] = locked_table(judged, settings)
    pathway_estimates(judged, settings.minutes).save(outputs["pathway_estimates"])
    save_drafts(judged, outputs["tuned"])
    save_changed_cancers(changed_cancers(judged), Path(inputs["cohort"]).parent, outputs["changed_cancers"])
    workload.save(outputs["workload"])
    tables = {f"uncosted_{name}" if name in COSTED_TABLES else name: table for name, table in tables.items()}
    write_tables(tables, outputs, cohort.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
