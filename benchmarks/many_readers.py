"""The fit and the pairing advice for many readers. Any two may meet, which is the hardest design to fit."""

import subprocess
import sys
from pathlib import Path

from benchmarks import Result

_JOB = """\
import resource, sys, time
import numpy as np
from pairing_worlds import Arbiter, Programme, advised
readers, rng = int(sys.argv[1]), np.random.default_rng(0)
cohort = Programme.draw(Arbiter(), rng, readers).cohort(1000 * readers, rng)
start = time.process_time()
advised(cohort, pairing={"days": 365})
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def _cost(readers: int) -> tuple[float, float]:
    """Processor seconds, and the peak memory in GB with the cohort's, in a process of their own."""
    tests = Path(__file__).parents[1] / "tests"
    seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", _JOB, str(readers)], cwd=tests).split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def run() -> list[Result]:
    (few, _), (many, memory) = _cost(100), _cost(1000)
    what, ratio = (
        "The fit and the advice for 1,000 readers and 1 million episodes",
        f"{many / few:.1f} times {few:.1f} s",
    )
    return [
        (what, f"{many:.0f} s, in {memory:.2f} GB", "40 s, 2 GB", many <= 40 and memory <= 2),
        ("Against 100 readers with the same reads each", ratio, "15 times", many / few <= 15),
    ]
