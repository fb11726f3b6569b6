"""Draw the figures of one analysis of one cohort."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.jobs import run_job
from doubleread.report.disclosure import Rules
from doubleread.report.illustrations import draw_figures
from doubleread.results import load_results

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    (results,) = load_results(inputs["results"])
    stems = [Path(path).with_suffix("") for path in outputs["png"]]
    draw_figures(results, stems, Rules.load(inputs["key"], params), Path(outputs["for_report"]))


if __name__ == "__main__":
    run_job(main, snakemake)
