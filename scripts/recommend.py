"""Put each analysis's advice for one cohort into one table."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.results.catalogue import TABLES
from doubleread.results.files import write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    """The parts have the same header, so they are joined as text, which spares this job the import of pandas."""
    parts = [Path(path).read_text(encoding="utf-8").partition("\n") for path in inputs]
    header = parts[0][0] if parts else ",".join(TABLES["recommendation"].columns)
    write_text(outputs["recommendation"], f"{header}\n" + "".join(rows for _, _, rows in parts))


if __name__ == "__main__":
    run_job(main, snakemake)
