"""`doubleread check`: read each cohort of a config and print its data check."""

from pathlib import Path

import click

from doubleread.errors import InputError


@click.command()
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def check(config: Path) -> None:
    """Validate CONFIG and its extracts, and print the data check. Nothing is written."""
    from doubleread.config import load_study
    from doubleread.datacheck import data_check, describe_check
    from doubleread.ingest.roles import choose_analyses
    from doubleread.loading import build_cohort

    problems: list[str] = []
    for name, cohort in load_study([config]).cohorts.items():
        try:
            tables = data_check(build_cohort(cohort))
        except InputError as error:
            problems += error.problems
            continue
        analyses = choose_analyses(name, cohort.source, cohort.analyses) if cohort.source.file else ()
        click.secho(f"== {name}" + (f" (analyses: {', '.join(analyses)})" if analyses else ""), bold=True)
        click.echo(f"\n{describe_check(tables)}\n")
    if problems:
        raise InputError(*dict.fromkeys(problems))
    click.echo("The config and its data can be used. Run it if you recognise these figures as your programme's.")
