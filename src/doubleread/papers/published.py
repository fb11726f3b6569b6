"""The papers' numbers, and the parameters that were calibrated to them."""

from functools import cache
from typing import Any

import yaml

from doubleread.config.locations import CONFIG


@cache
def published(paper: str) -> dict[Any, Any]:
    """config/published/<paper>.yaml, where `paper` is `gommers2024` or `frazer2022`."""
    return yaml.safe_load((CONFIG / "published" / f"{paper}.yaml").read_text(encoding="utf-8"))


def calibrated(cohort: str) -> dict[str, Any]:
    """config/calibration/<cohort>.yaml, which `make calibrate` writes."""
    return yaml.safe_load((CONFIG / "calibration" / f"{cohort}.yaml").read_text(encoding="utf-8"))
