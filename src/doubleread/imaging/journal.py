"""Readings on disk, a line each, from which a killed run goes on."""

import json
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from doubleread.imaging.records import Reading


def line_of(reading: Reading) -> str:
    return json.dumps(vars(reading)) + "\n"


def read_journals(paths: Iterable[Path], keys: Collection[str] | None = None) -> dict[str, Reading]:
    """The readings with these `keys`, or all. A line that a crash cut short is passed over."""
    readings = {}
    for path in paths:
        with open(path, "rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, KeyError):
                    saved = json.loads(line)
                    if keys is None or saved["key"] in keys:
                        readings[saved["key"]] = Reading(**saved)
    return readings


@contextmanager
def new_journal(folder: Path) -> Iterator[TextIO]:
    """Each run has a file of its own, since appending to a shared one is not safe across machines."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / f"{uuid.uuid4().hex}.jsonl", "w", buffering=1, encoding="utf-8") as journal:
        yield journal
