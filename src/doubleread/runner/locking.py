"""One run at a time in a folder. The system drops the lock when its holder dies, so a crash needs no clean-up."""

import os
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from doubleread.errors import InputError

HELD = "DOUBLEREAD_LOCKED"  # names the locked folder to the run's own jobs, some of which read the Snakefile again


@cache  # a lock lasts as long as its object
def _lock(folder: Path) -> BaseFileLock:
    (folder / ".snakemake").mkdir(exist_ok=True)
    lock = FileLock(folder / ".snakemake" / "doubleread.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is at work in {folder}. Wait for it to end, or stop it.") from None
    return lock


def lock_folder() -> None:
    """Lock the current folder until this process ends, unless it is part of the run that has the lock."""
    folder = Path.cwd()
    key = f"{folder.stat().st_ino}"  # the same on each node of a cluster, and plain enough for any command
    if os.environ.get(HELD) != key:
        _lock(folder)
        os.environ[HELD] = key
