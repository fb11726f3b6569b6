"""Digests for a rule's params. Snakemake sees neither an edit to the library nor a file swapped for an older one."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from doubleread.config.locations import PACKAGE, STUDY
from doubleread.results.files import digest
from doubleread.runner.stages import Stage

_digest = cache(digest)
# Parsing every module would slow each start. Ruff keeps imports to these two forms.
_IMPORT = re.compile(r"^ *(?:from|import) doubleread\b([\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def digest_of(values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def file_digests(paths: Iterable[str]) -> dict[str, str]:
    return {path: _digest(path) for path in paths}


@cache
def _imported(file: Path) -> set[Path]:
    """Our modules that `file` imports, at its top or later, with the subpackages that hold them."""
    found = set()
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        path = PACKAGE
        for part in module.split(".")[1:]:
            path /= part
            found.add(path)
        found.update(path / name for name in re.findall(r"\w+", names))
    return {each for path in found for each in (path.with_suffix(".py"), path / "__init__.py") if each.is_file()}


def source_of(stage: Stage) -> set[Path]:
    """A stage's script, all that it imports by any route, and its declared data."""
    found, new = set(), {STUDY / "scripts" / f"{stage.script}.py"}
    while new:
        found |= new
        new = {module for file in new for module in _imported(file)} - found
    return found | {path for pattern in stage.data for root in (STUDY, PACKAGE) for path in root.glob(pattern)}


@cache
def source_digest(stage: Stage) -> str:
    return digest_of(sorted(map(_digest, source_of(stage))))
