"""`doubleread run`: the workflow, in the current folder."""

import os
import sys
from pathlib import Path

import click

from doubleread.config.locations import STUDY
from doubleread.errors import InputError


def snakemake_command(arguments: tuple[str, ...]) -> list[str]:
    """Our defaults come first, so that the user's flags override them. Targets must precede `--configfile`."""
    config = []
    if arguments and arguments[0].lower().endswith((".yaml", ".yml", ".json")):
        config, arguments = ["--configfile", str(Path(arguments[0]).resolve())], arguments[1:]
    elif arguments and not arguments[0].startswith(("-", "results")) and Path(arguments[0]).is_file():
        raise InputError(f"{arguments[0]} is not a config file. For an extract, start with `doubleread init`.")
    # A shipped profile is found from any folder.
    flags = [str(STUDY / each) if each == "profiles/slurm" and not Path(each).exists() else each for each in arguments]
    defaults = ["--cores", "all", "--quiet", "rules", "host", "--snakefile", str(STUDY / "Snakefile")]
    return [sys.executable, "-m", "snakemake", *defaults, *flags, *config]


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE FLAGS]...")
def run(arguments: tuple[str, ...]) -> None:
    """Run the study of CONFIG, or the bundled one, into results/. Other flags go to Snakemake."""
    command = snakemake_command(arguments)
    if "--configfile" in command[-2:] and "--config" not in command:
        from doubleread.runner.study import load_study

        load_study(command[-1:])
    # Snakemake takes this process's place, so that stopping one stops the other.
    os.execv(sys.executable, command)
