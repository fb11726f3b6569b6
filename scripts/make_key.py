"""Draw the key behind the readers' pseudonyms."""

from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.sharing.pseudonyms import write_key

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    write_key(outputs[0])


if __name__ == "__main__":
    run_job(main, snakemake)
