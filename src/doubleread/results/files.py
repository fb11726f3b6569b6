"""Writing a file whole or not at all, saying why that failed, and fingerprinting one."""

import errno
import glob
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_REMEDIES = {
    errno.ENOSPC: "The disk is full: make room, and try again.",
    errno.EDQUOT: "Make room, and try again.",
    errno.EROFS: "Work in a folder that can be written to.",
    errno.EACCES: "Get access to it, or work in a folder of your own.",
}
# Windows has codes of its own, and neither replaces nor removes a file that a program has open.
_CLOSE = "If a program such as Excel has it open, close it there and try again."
_ON_WINDOWS = {5: f"Access is denied. {_CLOSE}", 32: f"It is in use. {_CLOSE}", 112: _REMEDIES[errno.ENOSPC]}


def disk_problem(error: Exception | str) -> str:
    """One line if the cause is a full disk or a closed folder. It goes by the text, since libraries wrap OSError."""
    causes = {f"Errno {code}": f"{os.strerror(code)}. {remedy}" for code, remedy in _REMEDIES.items()}
    causes |= {f"WinError {code}": text for code, text in _ON_WINDOWS.items()}
    if sys.platform == "win32":
        causes[f"Errno {errno.EACCES}"] = _ON_WINDOWS[5]
    for code, cause in causes.items():
        if found := re.search(rf"\[{code}\](?:.*?: '(.+?)')?", str(error)):
            path = re.sub(r".partial-[0-9]+-", "", found[1] or os.getcwd()).replace("\\\\", "\\")  # it was a repr
            return f"{path}: {cause}"
    return ""


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block finishes."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_a_crash in path.parent.glob(f".partial-*-{glob.escape(path.name)}"):
        left_by_a_crash.unlink(missing_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_new(path: Path, text: str) -> None:
    """Write a file that must not exist. The name is taken first, so that of two writers one fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)
    try:
        write_text(path, text)
    except OSError:
        path.unlink()
        raise


def digest(path: str | Path) -> str:
    """SHA-256 of a file's contents."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
