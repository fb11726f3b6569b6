"""Draw the figures of one analysis of one cohort, and put its notes into words."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.present.report.illustrations import draw_figures
from doubleread.results.loaded import load_results
from doubleread.sharing.disclosure import SharingRules
from doubleread.words import write_worded

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    (results,) = load_results(inputs)
    stems = [Path(path).with_suffix("") for name, path in outputs.items() if name.endswith("_png")]
    (for_report,) = (Path(path) for name, path in outputs.items() if name.startswith("for_report_"))
    draw_figures(results, stems, SharingRules(**params["disclosure"]), for_report)
    if outputs.get("subgroups_png"):
        shutil.copyfile(outputs["subgroups_png"], outputs["exact_subgroups"])
    elif outputs.get("exact_subgroups"):  # the job for the papers' figures alone, which throws this file away
        Path(outputs["exact_subgroups"]).touch()
    write_worded(results.tables, outputs, results.info.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
