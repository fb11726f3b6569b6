"""`doubleread check`: read each cohort of a config and print its data check."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from doubleread.errors import InputError

if TYPE_CHECKING:
    from doubleread.cohort import Cohort
    from doubleread.config import CohortConfig

_FEW_REPLICATES = 20


def _describe_data(data: "Cohort") -> str:
    from doubleread.ingest.datacheck import data_check, describe_check
    from doubleread.words import worded

    return describe_check(worded(data_check(data)))


def _describe_monitor(cohort: "CohortConfig") -> str:
    from doubleread.monitoring.watch import watch_cohort
    from doubleread.results.alarms import alarms_in, visible_fall_in
    from doubleread.words import say

    assert cohort.monitor
    tables = watch_cohort(cohort.name, cohort.source, cohort.monitor, cohort.watched)
    months = tables["monitoring"]["month"]
    lines = [f"Monitored: {months.min()} to {months.max()}.", *map(say, tables["monitoring_notes"]["note"])]
    for alarm in alarms_in(tables["alarms"]):
        lines.append(f"ALARM{'' if alarm.ongoing else ' (past)'}: {say(alarm.message)}")
    return "\n".join([*lines, say(visible_fall_in(tables["visible_fall"]))]) + "\n"


def _try_pathways(cohort: "CohortConfig", data: "Cohort") -> None:
    """Judge the pathways that name a lock or a score, since a run stops if those do not fit the data."""
    from doubleread.pathways.judging import judge

    settings = cohort.settings
    if named := {name: pathway for name, pathway in settings.pathways.items() if pathway.locked or pathway.score}:
        quick = settings.inference.model_copy(update={"bootstrap": _FEW_REPLICATES})
        trial = settings.model_copy(update={"pathways": named, "inference": quick})
        judge(data, trial, cohort.source.programme.kept_reader)


def _check_cohort(cohort: "CohortConfig") -> None:
    from doubleread.imaging.sources import NotScored, without_images
    from doubleread.ingest.extract import problems_in_cells
    from doubleread.pathways.tuning import threshold_warnings
    from doubleread.runner.in_memory import build_cohort
    from doubleread.runner.loading import cohort_from
    from doubleread.runner.params import CohortPlan

    try:
        analyses = CohortPlan(cohort).chosen
    except InputError as error:
        raise InputError(*error.problems, *(problems_in_cells(cohort.source) if cohort.source.file else ())) from None
    try:
        data = build_cohort(cohort)
    except NotScored as unscored:
        click.secho(f"{unscored} Until then, only its extract can be checked.\n", bold=True)
        if alone := without_images(cohort.source):
            click.echo(f"{_describe_data(cohort_from(cohort.name, alone, (), None))}\n")
        return
    click.secho(f"== {cohort.name} (analyses: {', '.join(analyses)})", bold=True)
    click.echo(f"\n{_describe_data(data)}\n")
    if "pathways" in analyses:
        for warning in threshold_warnings(data, cohort.settings.pathways):
            click.secho(f"{warning}\n", bold=True)
        _try_pathways(cohort, data)
    if cohort.monitor:
        click.echo(_describe_monitor(cohort))


@click.command()
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def check(config: Path) -> None:
    """Validate CONFIG and its extracts, and print the data check. Nothing is written."""
    from doubleread.runner.study import load_study

    problems: list[str] = []
    for cohort in load_study([config]).cohorts.values():
        try:
            _check_cohort(cohort)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    click.echo("The config and its data can be used. Run it if you recognise these figures as your programme's.")
