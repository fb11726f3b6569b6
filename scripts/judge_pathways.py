"""Apply the rule to one cohort's pathways, list the cancers to review, and write the counts for pooling."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.advice.counts import unit_counts
from doubleread.advice.pathways import recommend_pathways, review_list
from doubleread.advice.year_size import size_of_a_year
from doubleread.cohort import CohortInfo
from doubleread.config.settings import Margins, Recommend
from doubleread.results.estimates import Estimates
from doubleread.results.files import write_text
from doubleread.results.tables import read_table, write_tables
from doubleread.runner.cohort_files import saved_changed_cancers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    estimates, info = Estimates.load(inputs["pathway_estimates"]), CohortInfo.load(inputs["cohort"])
    margins, settings = Margins(**params["margins"]), Recommend(**params["recommend"])
    tables = recommend_pathways(estimates, margins, settings)
    tables["review"] = review_list(saved_changed_cancers(inputs["changed_cancers"]), tables["choices"])
    write_tables(tables, outputs, info.synthetic)

    basis, episodes = size_of_a_year(read_table(inputs["data_check"]), params["episodes_per_year"])
    per_year = None if basis == "nominal" else episodes
    counts = unit_counts(info, estimates, margins, settings.worthwhile, per_year, params["min_count"])
    write_text(outputs["counts"], counts.model_dump_json(indent=1))


if __name__ == "__main__":
    run_job(main, snakemake)
