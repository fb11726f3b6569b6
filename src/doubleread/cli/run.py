"""`doubleread run`: the workflow, in the current folder."""

import logging
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from doubleread.errors import InputError

_CONFIG_FLAGS = ("--configfile", "--configfiles")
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


def _snakemake(command: list[str]) -> bool:
    """Snakemake's own command, but for one setting that no flag can unset. Returns whether it succeeded."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    try:
        parser, settings = parse_args(command)
        local = settings.executor in (None, "local")
        if local and not any(word.startswith("--max-jobs-per") for word in command):
            # Under a limit, each finished job leaves a timer that wakes the scheduler each second until the run ends.
            settings.max_jobs_per_timespan = None
        return args_to_api(settings, parser)
    except Exception as error:
        print_exception(error)
        return False


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE FLAGS]...")
def run(arguments: tuple[str, ...]) -> None:
    """Run the study of CONFIG, or the bundled one, into results/. Other flags go to Snakemake."""
    import snakemake.cli
    from snakemake.exceptions import CliException

    from doubleread.config.locations import STUDY
    from doubleread.runner.study import load_study
    from doubleread.runner.terminal import Progress

    configs, rest = split_arguments(arguments)
    if configs and "--config" not in rest:
        load_study(configs)
    if "profiles/slurm" in rest and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("A run on SLURM needs its plugin. Run: pip install snakemake-executor-plugin-slurm")
    # A shipped profile is found from any folder.
    rest = [str(STUDY / each) if each == "profiles/slurm" and not Path(each).exists() else each for each in rest]
    # Our defaults come first, so that the user's flags override them. Targets must precede `--configfile`.
    command = ["--cores", "all", "--snakefile", str(STUDY / "Snakefile"), *rest]
    command += ["--configfile", *configs] if configs else []
    try:
        asked, progress = snakemake.cli.get_argument_parser().parse_args(command), Progress()
    except CliException as error:
        raise InputError(error.msg) from None
    if sys.platform == "win32":
        check_windows_folder(str(Path(asked.directory or "").absolute()))
    if asked.dryrun:
        command = ["--quiet", "rules", "host", *command]
    elif not asked.verbose:
        logging.getLogger("snakemake.logging").addFilter(progress.attach)
    if not _snakemake(command):
        sys.exit(1)
    summary = Path(asked.directory or "", "results/summary.txt")
    if progress.idle and not asked.targets and summary.exists():
        click.echo("\n" + summary.read_text(encoding="utf-8"))
