"""`doubleread pool`: advice for the units of a service, from their files of counts."""

from pathlib import Path
from textwrap import fill

import click


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder.")
@click.option("--score", help="The AI to pool, if the files have several.")
def pool(files: tuple[Path, ...], output: Path, score: str | None) -> None:
    """Advise each unit of a service from FILES, the `counts-<cohort>.json` that each unit's run wrote."""
    from doubleread.advice.pool import pool_tables, read_service
    from doubleread.present.brief.pooled import pooled_brief
    from doubleread.present.figures.style import save
    from doubleread.present.figures.units import units_figure
    from doubleread.results.files import write_text
    from doubleread.results.labels import SYNTHETIC
    from doubleread.results.tables import write_table
    from doubleread.words import worded

    service = read_service(files, score)
    tables, synthetic = pool_tables(service), service.units[0].file.synthetic
    in_words = worded(tables)
    for name, table in in_words.items():
        write_table(table, output / f"{name}.csv", synthetic)
    save(units_figure(tables["units"], synthetic), output / "forest")
    write_text(output / "brief.html", pooled_brief(tables, synthetic))
    if synthetic:
        click.echo(f"{SYNTHETIC}.")
    for row in in_words["recommendation"].itertuples():
        click.echo(fill(f"{row.cohort}: {row.reason}", 110, subsequent_indent="    ", break_on_hyphens=False))
    click.echo(f"\nBrief for the board: {output / 'brief.html'}")
