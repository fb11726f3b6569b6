"""A cohort's fitted readers, and their file. docs/pairing.md describes the format."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from doubleread.config.vocabulary import Arbitration
from doubleread.errors import InputError
from doubleread.readers.model import Posterior, ReaderModel
from doubleread.results.files import write_text

FORMAT, VERSION = "doubleread-readers", 1


@dataclass(frozen=True)
class FittedReaders:
    """All that pairing needs from a cohort.

    `model` comes from the configured `estimator`, and `posterior` always from `shrunk`. `sites` gives the site where
    each reader read most, and `pools` their pool if readers can be compared only within pools.
    `final_recalls` is [class][flags 0, 1, 2][recalled, episodes], where the programme's decisions are recorded.
    The advice adds `tpr_weight`, the lambda of the `optimal` strategy, and each strategy's verdict.
    `level` is that of the run's intervals, and `data_digest` tells what it read; a file need give neither.
    """

    cohort: str
    synthetic: bool
    prevalence: float
    arbitration: Arbitration
    estimator: str
    model: ReaderModel
    posterior: Posterior
    sites: dict[str, str]
    pools: dict[str, str]
    final_recalls: list[list[list[float]]] | None
    cautions: list[str]
    tpr_weight: float | None = None
    verdicts: dict[str, str] | None = None
    level: float = 0.95
    data_digest: str | None = None

    def save(self, path: str | Path) -> None:
        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                return np.where(np.isnan(value), None, value.round(8)).tolist()  # type: ignore[call-overload]
            return {field.name: getattr(value, field.name) for field in fields(value)}

        write_text(path, json.dumps({"format": FORMAT, "version": VERSION} | plain(self), default=plain))

    @classmethod
    def load(cls, path: str | Path) -> "FittedReaders":
        try:
            saved = json.loads(Path(path).read_bytes())
            if (found := (saved.pop("format"), saved.pop("version"))) != (FORMAT, VERSION):
                raise InputError(f"{path} is {found[0]} version {found[1]}; this release reads {FORMAT} {VERSION}.")
            for key, kind in (("model", ReaderModel), ("posterior", Posterior)):
                readers = tuple(saved[key].pop("readers"))
                saved[key] = kind(readers, **{name: np.array(value, dtype=float) for name, value in saved[key].items()})
            return cls(**saved)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a readable model file ({error}). Run the study again.") from None
