"""Give the pairing advice for one cohort."""

from typing import TYPE_CHECKING, Any

from doubleread.config.settings import Inference, PairingSettings
from doubleread.pairing.advice import advise
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import write_tables
from doubleread.runner.jobs import run_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    settings, inference = PairingSettings(**params["pairing"]), Inference(**params["inference"])
    fitted, tables = advise(FittedReaders.load(inputs[0]), settings, inference, params["seed"])
    fitted.save(outputs["model"])
    write_tables(tables, outputs, fitted.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
