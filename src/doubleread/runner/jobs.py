"""What every script of the workflow does around its `main`."""

import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doubleread.errors import InputError

PROBLEM = "PROBLEM: "


def run_job(main: Callable[[Any, Any, Any], None], job: Any) -> None:
    """Call `main(input, output, params)`. The user's mistakes go to the log as plain lines; ours keep their traceback.

    Each rule passes one dictionary of params, since Snakemake does not notice two that swap values.
    """
    start = time.perf_counter()
    with Path(job.log[0]).open("w", encoding="utf-8") as log:
        try:
            main(job.input, job.output, job.params[0])
        except InputError as error:
            print(*(PROBLEM + line for line in str(error).splitlines()), sep="\n", file=log)
            sys.exit(1)
        except Exception:
            traceback.print_exc(file=log)
            raise
        print(f"{job.rule} took {time.perf_counter() - start:.2f} s after its imports", file=log)
