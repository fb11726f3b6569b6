"""Where the workflow's own files are: inside the package in a wheel, at the root of a checkout."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
STUDY = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]
CONFIG = STUDY / "config"


def path_from(folder: Path, file: Path) -> str:
    """How a config in `folder` names `file`. On Windows no relative path leads to another drive."""
    folder, file = folder.resolve(), file.resolve()
    return (Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file).as_posix()
