"""`doubleread run`: the workflow, in the current folder."""

import gc
import logging
import sys
from argparse import Namespace
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from doubleread.errors import InputError
from doubleread.runner.forking import forked_jobs
from doubleread.runner.terminal import Progress

_CONFIG_FLAGS = ("--configfile", "--configfiles")
_DRY_FLAGS = {"-n", "--dry-run", "--dryrun"}
_FLAGS_WITH_YAML = ("--profile", "--workflow-profile", "--report-metadata")


def split_arguments(arguments: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The config files, wherever they stand, and what is left for Snakemake."""
    configs, rest = [], []
    for before, word in zip(("", *arguments), arguments, strict=False):
        path = Path(word)
        other = "=" in word and not path.is_file()  # as in --config key=value
        other |= before in _FLAGS_WITH_YAML or path.parts[:1] == ("results",)
        if before in _CONFIG_FLAGS or (not other and path.suffix.lower() in (".yaml", ".yml", ".json")):
            configs.append(str(path.resolve()))
        elif not other and not before.startswith("-") and path.is_file():
            raise InputError(f"{word} is not a config file. For an extract, start with `doubleread init`.")
        elif word not in _CONFIG_FLAGS:
            rest.append(word)
    return configs, rest


def check_windows_folder(folder: str) -> None:
    """Snakemake starts each job through cmd.exe, by a path in this folder that it quotes only if it has a space."""
    if folder.startswith("\\\\"):
        raise InputError(f"Windows cannot start jobs in {folder}. Map the share to a drive letter, and go there by it.")
    if " " not in folder and set(folder) & set("&^"):
        raise InputError(f"Windows cannot start jobs in {folder}. Work in a folder without & or ^ in its path.")


def snakemake_settings(command: list[str]) -> tuple[Any, Namespace]:
    """Snakemake's parser and settings. Our defaults fill in only what neither a flag nor a profile has set."""
    from snakemake.cli import parse_args
    from snakemake.utils import available_cpu_count

    parser, settings = parse_args(command)
    if settings.executor in (None, "local"):
        if settings.cores is None and settings.jobs is None:
            settings.cores = available_cpu_count()
        if "--max-jobs-per-timespan" in parser.get_source_to_settings_dict()["defaults"]:
            # Under a limit, each finished job leaves a timer that wakes the scheduler each second until the run ends.
            settings.max_jobs_per_timespan = None
    if settings.dryrun and settings.quiet is None:
        settings.quiet = parser.parse_args(["--quiet", "rules", "host"]).quiet
    return parser, settings


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE FLAGS]...")
def run(arguments: tuple[str, ...]) -> None:
    """Run the study of CONFIG, or the bundled one, into results/. Other flags go to Snakemake."""
    gc.set_threshold(100_000)  # importing Snakemake makes many objects and little garbage
    with nullcontext() if _DRY_FLAGS.intersection(arguments) else forked_jobs():
        _run(arguments)


def _run(arguments: tuple[str, ...]) -> None:
    from snakemake.cli import args_to_api
    from snakemake.exceptions import CliException, print_exception

    from doubleread.config.locations import STUDY
    from doubleread.runner.study import load_study

    configs, rest = split_arguments(arguments)
    if configs and "--config" not in rest:
        load_study(configs)
    if "profiles/slurm" in rest and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("A run on SLURM needs its plugin. Run: pip install snakemake-executor-plugin-slurm")
    # A shipped profile is found from any folder.
    rest = [str(STUDY / word) if word == "profiles/slurm" and not Path(word).exists() else word for word in rest]
    # Targets must precede `--configfile`.
    command = ["--snakefile", str(STUDY / "Snakefile"), *rest]
    command += ["--configfile", *configs] if configs else []
    try:
        parser, asked = snakemake_settings(command)
    except CliException as error:
        raise InputError(error.msg) from None
    if sys.platform == "win32":
        check_windows_folder(str(Path(asked.directory or "").absolute()))
    progress = Progress()
    if not asked.dryrun and not asked.verbose:
        logging.getLogger("snakemake.logging").addFilter(progress.attach)
    try:
        succeeded = args_to_api(asked, parser)
    except Exception as error:
        print_exception(error)
        succeeded = False
    if not succeeded:
        sys.exit(1)
    summary = Path(asked.directory or "", "results/summary.txt")
    if progress.idle and not asked.targets and summary.exists():
        click.echo("\n" + summary.read_text(encoding="utf-8"))
