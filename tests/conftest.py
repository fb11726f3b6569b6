"""Every run ends by saying which tests were skipped and why. With `--no-skips`, a skip fails the run."""

import gc
import os
from collections import Counter

import pytest

from doubleread.runner.forking import KEEP_FREED_MEMORY

# The tests run on both cores already, and small matrices gain nothing from more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# The workers keep freed arrays for reuse, as a run's jobs do.
os.environ.update(KEEP_FREED_MEMORY)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail if a test is skipped, unless it is marked may_skip.")


def skipped_tests(config):
    return config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])


def wrongly_skipped(config):
    if not config.getoption("--no-skips"):
        return []
    # The report of a file that is skipped whole has no keywords.
    return [report for report in skipped_tests(config) if "may_skip" not in getattr(report, "keywords", ())]


def pytest_collection_finish():
    """The collector would otherwise go through all the libraries' objects again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.OK and wrongly_skipped(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    reasons = Counter(report.longrepr[-1].removeprefix("Skipped: ") for report in skipped_tests(config))
    terminalreporter.section(f"Tests skipped: {reasons.total()}", sep="-")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:>4}  {reason}")
    if wrong := wrongly_skipped(config):
        files = ", ".join(sorted({report.fspath for report in wrong}))
        terminalreporter.line(f"The run fails, since --no-skips forbids {len(wrong)} of these, in {files}.", red=True)
