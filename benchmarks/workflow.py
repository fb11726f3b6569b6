"""The whole default run on two cores: cold, with nothing to do, and after an edit of `costs`."""

import tempfile
from pathlib import Path

from benchmarks import Result
from benchmarks.measure import DOUBLEREAD, command


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder, study = Path(name), [DOUBLEREAD, "run", "--cores", "2"]
        cold, memory = command(study, folder)
        idle, _ = command(study, folder)
        (folder / "costs.yaml").write_text("costs: {read: 9.68, arbitration: 19.36, assessment: 1333, ai_read: 2}")
        edited, _ = command([*study, "--configfile", "costs.yaml"], folder)
    return [
        ("The default run, cold", f"{cold:.0f} s", "120 s", cold <= 120),
        ("Its largest job", f"{memory:.2f} GB", "2 GB", memory <= 2),
        ("A run with nothing to do", f"{idle:.1f} s", "3 s", idle <= 3),
        ("From an edit of `costs` to the new report", f"{edited:.0f} s", "13 s", edited <= 13),
    ]
