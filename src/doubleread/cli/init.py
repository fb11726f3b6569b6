"""`doubleread init`: write a starter config for an extract."""

from pathlib import Path

import click

from doubleread.errors import InputError
from doubleread.runner.terminal import quoted


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the config.  [default: the first file's name with .yaml, in this folder]",
)
@click.option("--sheet", help="The worksheet of the first file, by name or number.")
@click.option("--encoding", help="The encoding of a text file, such as cp1252, if it is not Unicode.")
def init(files: tuple[Path, ...], output: Path | None, sheet: str | None, encoding: str | None) -> None:
    """Write a commented starter config for FILES: an extract, and any further years, AI scores or cancer registry."""
    from doubleread.config.source import known_encoding
    from doubleread.ingest.starter.writing import starter_config

    output = output or Path(f"{files[0].name.split('.')[0] or 'extract'}.yaml")
    try:
        known_encoding(encoding)
    except ValueError as error:
        raise InputError(f"--encoding: {error}") from None
    text, to_do = starter_config(files, output.parent, sheet, encoding)
    try:
        with open(output, "x", encoding="utf-8") as config:
            config.write(text)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}. Name another file with --output.") from None
    steps = ["Check the guesses under `columns`.", *to_do, f"Run: doubleread check {quoted(output)}"]
    click.echo("\n".join([f"Wrote {output}. Next:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))]))
