"""One run at a time in a folder. The system drops the lock when its holder dies, so a crash needs no clean-up."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from doubleread.errors import InputError


def lock_folder() -> BaseFileLock:
    """Lock the current folder for as long as the returned object lives."""
    Path(".snakemake").mkdir(exist_ok=True)
    lock = FileLock(Path(".snakemake/doubleread.lock").resolve(), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is at work in {Path.cwd()}. Wait for it to end, or stop it.") from None
    return lock
