"""Simulate the paper's year, and give the pairing advice, for one cohort."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from doubleread.runner.jobs import run_job
from doubleread.advice.pairing import advise_pairing
from doubleread.config.settings import Inference, PairingSettings
from doubleread.pairing.comparison import compare_pairings
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import write_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(inputs: Any, outputs: Any, params: dict[str, Any]) -> None:
    settings, inference = PairingSettings(**params["pairing"]), Inference(**params["inference"])
    fitted, worthwhile = FittedReaders.load(inputs["fitted"]), params["recommend"]["worthwhile"]["pairing"]
    year = compare_pairings(fitted, settings, inference.level, params["seed"])
    fitted, tables = advise_pairing(fitted, settings, inference, worthwhile, params["seed"])
    replace(fitted, data_digest=params["data_digest"]).save(outputs["model"])
    write_tables(year | tables, outputs, fitted.synthetic)


if __name__ == "__main__":
    run_job(main, snakemake)
