"""The params of each stage's rule: just what it depends on, so that an edit elsewhere leaves it alone."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from doubleread.config import CohortConfig, Settings
from doubleread.errors import InputError
from doubleread.imaging.folder import image_params
from doubleread.runner.fingerprints import digest_of, file_digests, source_digest
from doubleread.runner.provenance import disclosure_params
from doubleread.runner.stage import Stage
from doubleread.runner.stages import MAKERS, available
from doubleread.runner.study import analyses_of


def _threshold_needs(settings: Settings, sections: dict[str, Any]) -> dict[str, Any]:
    """The margins, prices and settings of the advice that can move a threshold, and so call for a replay."""
    pathways, capacity = settings.pathways.values(), settings.recommend.capacity
    chooses = any(pathway.searched or pathway.ladder for pathway in pathways)
    by_cost = any(pathway.searched and pathway.search.goal == "lowest_cost" for pathway in pathways)
    margins = sections["inference"]["margins"]
    return {
        "margins": {key: margins[key] for key in ("sensitivity", "false_recalls", "specificity") if chooses},
        "costs": sections["costs"] if by_cost else None,
        "minutes": sections["minutes"] if capacity else None,
        "recommend": {"capacity": capacity},
    }


class CohortPlan:
    def __init__(self, config: CohortConfig) -> None:
        self.config, self.chosen = config, analyses_of(config)
        images = config.source.images
        self.analyses: tuple[str, ...] = tuple(self.chosen)
        if images and images.folder:
            self.analyses += ("images",)
        if config.monitor:
            self.analyses += ("monitoring",)
        if "pathways" in self.chosen and any(pathway.keep for pathway in config.settings.pathways.values()):
            self.analyses += ("moving",)
        if config.monitor and "pathways" not in self.chosen:
            raise InputError(
                f"config, cohorts.{config.name}: `monitor` needs the analysis `pathways` of past episodes."
            )

    def _monitor(self) -> dict[str, Any] | None:
        if not (monitor := self.config.monitor):
            return None
        return {
            "name": self.config.name,
            "source": self.config.source.as_params(),
            "monitor": monitor.model_dump(mode="json", exclude_unset=True),
            "pathway": self.config.watched.model_dump(mode="json"),
            "files": file_digests(monitor.files),
        }

    @cached_property
    def values(self) -> dict[str, Any]:
        """All that a stage can name among its `settings`: the config's sections, and parts that are needed alone."""
        settings, source = self.config.settings, self.config.source
        data: dict[str, Any] = {
            "name": self.config.name,
            "source": source.as_params(),
            "seed": settings.seed if source.reconstruct else None,
            "files": file_digests(source.files),
        }
        data["source"].get("programme", {}).pop("kept_reader", None)
        sections = settings.model_dump(mode="json")
        margins = sections["inference"]["margins"]
        return sections | {
            "threshold_needs": _threshold_needs(settings, sections),
            "margins": margins,
            "pairing_rule": [margins, settings.recommend.worthwhile.pairing, settings.pairing.goal],
            "intervals": {"bootstrap": settings.inference.bootstrap, "level": settings.inference.level},
            "data": data,
            "data_digest": digest_of(data),
            "analyses": list(self.chosen),
            "images": image_params(source.images) if source.images and source.images.folder else None,
            "origin": {
                "min_count": settings.min_count,
                "negated": source.lower_is_suspicious,
                "digests": list(data["files"].values()),
            },
            "monitor": self._monitor(),
            "level": settings.inference.level,
            "kept_reader": source.programme.kept_reader,
            "disclosure": disclosure_params(self.config),
        }

    def params(self, stage: Stage) -> dict[str, Any]:
        settings = {name: self.values[name] for name in stage.settings}
        return settings | {"code": source_digest(stage), "after": self.lineage(available(stage.inputs, self.analyses))}

    def lineage(self, outputs: Iterable[str]) -> str:
        """A digest of everything behind these `outputs`, for the params of what reads them.

        Snakemake forgets the params of a job that failed. Without this, the next run would take the later results of an
        earlier config for current.
        """
        return digest_of([self.params(stage) for stage in dict.fromkeys(MAKERS[name] for name in outputs)])
