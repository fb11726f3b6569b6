"""Move the finished drafts of the briefs, the report, the workbook and the audit to their places."""

import shutil
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.runner.folder import OUT_OF_DATE

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    for name, path in outputs.items():
        shutil.move(inputs[name], path)
    if "report" in outputs.keys():  # noqa: SIM118 (Snakemake's list holds its values)
        OUT_OF_DATE.unlink(missing_ok=True)


if __name__ == "__main__":
    run_job(main, snakemake)
