"""Start the jobs of `doubleread run` as copies of one process that has imported the libraries already.

Snakemake starts a new Python for each script, and their imports take a third of a run's processor time. Each job is
still a process of its own, which runs the same script.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import connection, forkserver
from typing import Any

_SHARED_IMPORTS = [
    "doubleread.runner.jobs",
    "doubleread.api",
    "doubleread.present.report.illustrations",
    "matplotlib.backends.backend_pdf",
    "pyarrow.dataset",
    "snakemake.iocontainers",
    "snakemake.logging",
]
# The libraries read these once, when they are imported. Snakemake would set them to a job's threads.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
# The C library keeps freed arrays for reuse. Getting each from the system anew takes a twentieth of a job's time.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20)}
# Starting a process collects the exit codes of the others, and each code can be read only once.
_COLLECTING = threading.Lock()


def _exit_code(script: str) -> int | None:
    """Run a script in a copy. There is no code if no copy can be made, as on a full disk."""
    context = multiprocessing.get_context("forkserver")
    job = context.Process(target=runpy.run_path, args=(script, None, "__main__"))
    with _COLLECTING:
        try:
            job.start()
        except (OSError, EOFError):
            return None
    connection.wait([job.sentinel])
    with _COLLECTING:
        job.join()
        return job.exitcode


@contextmanager
def forked_jobs() -> Iterator[None]:
    """Within this block, on Linux, a local job with one thread and our own Python is such a copy.

    Given a second core, the process imports the libraries while Snakemake imports its own and plans the jobs.
    """
    if sys.platform != "linux":
        yield
        return
    server: Any = forkserver._forkserver
    os.environ.update(_ONE_THREAD | KEEP_FREED_MEMORY)
    multiprocessing.set_forkserver_preload(_SHARED_IMPORTS)
    if len(os.sched_getaffinity(0)) > 1:
        with suppress(OSError):  # as on a full disk, which Snakemake will report
            server.ensure_running()

    from snakemake.script import PythonScript

    start_afresh, used = PythonScript.execute_script, threading.Event()

    def execute_script(job: Any, script: str, edit: bool = False) -> None:
        used.set()
        elsewhere = job.conda_env or job.container_img or job.env_modules or job.shadow_dir
        code = None if elsewhere or job.threads != 1 else _exit_code(script)
        if code is None:
            start_afresh(job, script, edit)
        elif code:
            raise subprocess.CalledProcessError(code, script)

    PythonScript.execute_script = execute_script  # type: ignore[method-assign]
    try:
        yield
    finally:
        PythonScript.execute_script = start_afresh  # type: ignore[method-assign]
        if server._forkserver_pid and not used.is_set():  # it may still be importing
            os.kill(server._forkserver_pid, signal.SIGKILL)
        server._stop()  # waiting for the process is what makes `time` count its jobs
