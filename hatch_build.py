"""Ship the workflow inside the wheel, as doubleread/study/. Files are picked by kind, so no stray one goes along."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STUDY_FILES = (
    "Snakefile",
    "workflow/Snakefile",
    "workflow/rules/*.smk",
    "workflow/report/*.*",
    "scripts/*.py",
    "profiles/*/config.yaml",
    "envs/environment.*",
    "envs/images.*",
    "config/config.yaml",
    "config/published/*.yaml",
    "config/calibration/*.yaml",
    "config/examples/image_outcomes.csv",
    "config/examples/image_scores.csv",
)


class StudyHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # an editable install runs the checkout's own workflow
            return
        for pattern in STUDY_FILES:
            for path in Path(self.root).glob(pattern):
                build_data["force_include"][str(path)] = f"doubleread/study/{path.relative_to(self.root).as_posix()}"
