"""The papers' numbers, and the parameters that were calibrated to them."""

from functools import cache
from itertools import product
from typing import Any

import yaml

from doubleread.config.locations import CONFIG

Facts = dict[Any, Any]
CANCERS = ("screen_detected", "interval")  # as both papers count them
# The cells of Gommers's Table 2 that calibration sees, as (strategy, 0 for TPR or 1 for FPR). The rest are held out.
CALIBRATED_CELLS = (*product(("single", "random", "similar_tpr", "similar_fpr"), (0, 1)), ("opposite_tpr", 0))


@cache
def published(paper: str) -> Facts:
    """config/published/<paper>.yaml, where `paper` is `gommers2024` or `frazer2022`."""
    return yaml.safe_load((CONFIG / "published" / f"{paper}.yaml").read_text(encoding="utf-8"))


@cache
def calibrated(cohort: str) -> Facts:
    """config/calibration/<cohort>.yaml, which `make calibrate` writes."""
    return yaml.safe_load((CONFIG / "calibration" / f"{cohort}.yaml").read_text(encoding="utf-8"))
