"""Digests for a rule's params. Snakemake sees neither an edit to the library nor a file swapped for an older one."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from doubleread.config.locations import CONFIG, PACKAGE, STUDY
from doubleread.results.files import digest

_digest = cache(digest)
# No table depends on these parts, so an edit to one of them recomputes none.
_PRESENTATION = ("present", "sharing", "cli")


def _combined(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(_digest(path) for path in sorted(paths)).encode()).hexdigest()


@cache
def library_digest(presentation: bool = False) -> str:
    """Of the library's source and the bundled numbers; with `presentation`, of what draws and reports them too."""
    skipped = ("study", *(() if presentation else _PRESENTATION))
    source = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in skipped]
    source += [*(CONFIG / "published").glob("*.yaml"), *(CONFIG / "calibration").glob("*.yaml")]
    if presentation:
        source += [*PACKAGE.glob("present/figures/*.mplstyle"), *(STUDY / "workflow" / "report").glob("*.*")]
    return _combined(source)


def file_digests(paths: Iterable[str]) -> dict[str, str]:
    return {path: _digest(path) for path in paths}
