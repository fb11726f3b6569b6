"""`doubleread lock`: fix a pathway of a finished run in a file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from doubleread.errors import InputError
from doubleread.runner.folder import OUT_OF_DATE, RESULTS
from doubleread.runner.stages import paths_of

if TYPE_CHECKING:
    from doubleread.config.lock_file import Lock
    from doubleread.monitoring.lock import Run

_TABLES = ("pathways", "verdicts", "ladder", "choices")


def _find_cohort(cohort: str | None) -> str:
    found = sorted(path.parts[1] for path in RESULTS.glob("*/data/tuned.json"))
    if not found:
        raise InputError("No finished run with pathways in results/. Start with `doubleread run`, in this folder.")
    if cohort is None and len(found) == 1:
        return found[0]
    if cohort not in found:
        raise InputError(f"The cohorts with pathways in results/ are: {', '.join(found)}. Name one with --cohort.")
    return cohort


def _finished_run(cohort: str) -> "Run":
    from doubleread.monitoring.lock import Run
    from doubleread.results.tables import TableFolder
    from doubleread.runner.cohort_files import saved_cohort

    paths = {name: Path(path) for name, path in paths_of(("built", "tuned", "origin", *_TABLES), cohort).items()}
    if OUT_OF_DATE.exists() or not all(path.exists() for path in paths.values()):
        raise InputError("The last run here did not finish, so its results may be of two configs. Finish it first.")
    tuned, origin = (json.loads(paths[name].read_bytes()) for name in ("tuned", "origin"))
    tables = TableFolder(paths[name] for name in _TABLES)
    return Run(saved_cohort(paths["built"].parent, ids=True), tables, tuned, origin)


def _on_its_step(run: "Run", lock: "Lock", share: float | None) -> Iterator[str]:
    """What the cohort's own episodes say of a ladder's step."""
    assert lock.ladder_share is not None
    yield f"Its step takes the lowest {lock.ladder_share:.0%} of the scores."
    if lock.pathway not in run.tuned["steps"]:
        return
    if share is not None and abs(share - lock.ladder_share) > 1e-9:
        yield f"No step has a share of {share:g}, so this is the nearest below it."
    step = run.step(lock.pathway, share)
    loss = f"it would have lost {step['cancers_lost']:,.3g} of these episodes' {step['cancers']:,.0f} cancers"
    if step["cancers_lost"] > step["acceptable"]:
        yield f"Take care: the data speak against this step: {loss}, and the rule accepts {step['acceptable']:,.1f}."
    elif not (step["passed"] or step["vetoed"]):
        yield f"The data are too few to show this step safe on their own: {loss}."
    if step["vetoed"]:
        yield "Take care: a group vetoes this step. It loses more of that group's cancers than the margin."


def _describe(run: "Run", lock: "Lock", share: float | None, output: Path) -> str:
    assert lock.origin
    label = " (synthetic data)" if lock.origin.synthetic else ""
    lines = [f"Locked {lock.pathway} of {lock.origin.cohort}{label} in {output}"]
    if lock.ladder_share is not None:
        lines += _on_its_step(run, lock, share)
    if not lock.origin.recommended:
        lines.append(f"Take care: this run did not recommend it. Its verdict is: {lock.origin.verdict}.")
    if lock.origin.enriched:
        lines.append("Take care: the sample looks enriched, so the rates that the lock expects are no programme's.")
    lines.append(f"To judge it on new episodes, set `pathways: {{chosen: {{locked: {output}}}}}` in their config.")
    return "\n".join(lines)


@click.command()
@click.argument("pathway")
@click.option("--cohort", help="Whose results to use, if there are several.")
@click.option(
    "--share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="For a ladder: the step, as the share of the scores that it takes, such as 0.7. Default: the run's step.",
)
@click.option("--output", required=True, type=click.Path(path_type=Path), help="A new YAML file.")
def lock(pathway: str, cohort: str | None, share: float | None, output: Path) -> None:
    """Write PATHWAY's routes, thresholds and expected rates to a file, from the finished run in this folder."""
    from doubleread.monitoring.lock import as_yaml, make_lock
    from doubleread.results.files import write_new
    from doubleread.runner.provenance import versions

    if output.exists() or output.is_symlink():
        raise InputError(f"{output} exists, and a lock is never overwritten. Choose another --output.")
    run = _finished_run(_find_cohort(cohort))
    made = make_lock(run, pathway, versions(), share)
    write_new(output, as_yaml(made))
    click.echo(_describe(run, made, share, output))
