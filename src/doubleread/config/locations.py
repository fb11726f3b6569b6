"""Where the workflow's own files are: inside the package in a wheel, at the root of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
STUDY = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]
CONFIG = STUDY / "config"
