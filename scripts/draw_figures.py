"""Draw the figures of one analysis of one cohort."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.present.report.illustrations import draw_figures
from doubleread.results.loaded import load_results
from doubleread.sharing.disclosure import Rules

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    (results,) = load_results(inputs)
    stems = [Path(path).with_suffix("") for path in outputs["png"]]
    draw_figures(results, stems, Rules.of(params["disclosure"]), Path(outputs["for_report"]))


if __name__ == "__main__":
    run_job(main, snakemake)
