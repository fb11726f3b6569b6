"""The params of each stage's rule: just what it depends on, so that an edit elsewhere leaves it alone."""

import hashlib
import json
from collections.abc import Collection, Iterable
from typing import Any

from doubleread.config import CohortConfig
from doubleread.config.settings import PathwaySettings
from doubleread.config.vocabulary import Analysis
from doubleread.runner.fingerprints import file_digests, library_digest

_LEVEL = {"inference": {"level"}}
# For each stage: the one before it, and its sections of the config, whole or in part.
_STAGES: dict[str, tuple[str, dict[str, Any]]] = {
    "check": ("cohort", {}),
    "readers": ("cohort", {"seed": True, "reader_model": True} | _LEVEL),
    "pairing": ("readers", {"seed": True, "pairing": True} | _LEVEL),
    "advice": ("readers", dict.fromkeys(("seed", "pairing", "inference"), True)),
    "scores": ("cohort", dict.fromkeys(("seed", "inference", "tuning"), True)),
    "pathways": ("cohort", dict.fromkeys(PathwaySettings.model_fields, True)),
}


def _cohort_params(config: CohortConfig, analyses: Collection[Analysis]) -> dict[str, Any]:
    source = config.source.as_params()
    source.get("programme", {}).pop("kept_reader", None)
    return {
        "name": config.name,
        "source": source,
        "analyses": list(analyses),
        "seed": config.settings.seed if config.source.reconstruct else None,
        "files": file_digests(config.source.files),
        "library": library_digest(),
    }


def stage_params(config: CohortConfig, analyses: Collection[Analysis], stage: str) -> dict[str, Any]:
    if stage == "cohort":
        return _cohort_params(config, analyses)
    before, sections = _STAGES[stage]
    params = config.settings.model_dump(mode="json", include=sections) | {"after": lineage(config, analyses, [before])}
    return params | {"kept_reader": config.source.programme.kept_reader} if stage == "pathways" else params


def lineage(config: CohortConfig, analyses: Collection[Analysis], stages: Iterable[str]) -> str:
    """A digest of everything behind these `stages`, for the params of what comes after them.

    Snakemake forgets the params of a job that failed. Without this, the next run would take the later results of an
    earlier config for current.
    """
    params = [stage_params(config, analyses, stage) for stage in stages]
    return hashlib.sha256(json.dumps(params).encode()).hexdigest()
