"""Clocks and memory gauges."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

DOUBLEREAD = str(Path(sys.executable).with_name("doubleread"))


def timed(work: Callable[[], Any], repeats: int = 3) -> float:
    """The median wall time, in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[repeats // 2]


def command(arguments: list[str], folder: Path) -> tuple[float, float]:
    """A command's wall time, and the peak memory in GB of the largest process under it. Its output is in run.log."""
    start, log = time.perf_counter(), folder / "run.log"
    with log.open("w") as output:
        process = subprocess.Popen(arguments, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(log.read_text()[-3000:])
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
