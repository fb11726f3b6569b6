"""`doubleread pair`: today's pairs, from a finished run."""

import re
from collections.abc import Collection, Mapping
from datetime import date
from difflib import get_close_matches
from itertools import count
from pathlib import Path

import click

from doubleread.errors import InputError
from doubleread.results import labels
from doubleread.results.files import atomic
from doubleread.runner.folder import RESULTS, last_run

_STRATEGIES = [name for name in labels.STRATEGIES if name != "single"]
_FILE = click.Path(exists=True, dir_okay=False)


def _find_model(cohort: str | None) -> Path:
    found = {path.parent.name: path for path in sorted(RESULTS.glob("*/pairing_model.json"))}
    if not found:
        raise InputError("No finished run with reader ids in results/. Start with `doubleread run`, or give --model.")
    current = [name for name in last_run().get("data", ()) if name in found] or list(found)
    if cohort is None and len(current) == 1:
        return found[current[0]]
    if cohort not in found:
        raise InputError(f"The cohorts with a model in results/ are: {', '.join(current)}. Name one with --cohort.")
    return found[cohort]


def _check_current(model: Path, data_digest: str | None) -> None:
    """A run that failed, or made only some targets, leaves the model of the run before it."""
    if run := last_run():
        current = (model.parent.name, data_digest) in run["data"].items()
    else:
        current = all(info.stat().st_mtime <= model.stat().st_mtime for info in model.parent.glob("data/cohort.json"))
    if not current:
        raise InputError(f"{model} is from other data than the last run's. Finish that run, or name it with --model.")


def _keep_earlier(saved: Path) -> str:
    """A pair list cannot be made again once the model has changed, so it moves to a free name."""
    if not saved.exists():
        return ""
    names = (saved.with_stem(f"{saved.stem}.earlier-{number}") for number in count(1))
    return f". The earlier list is now {saved.rename(next(name for name in names if not name.exists()))}"


def _check_names(
    named: Collection[str], known: Collection[str], lapsed: Mapping[str, str], new: Collection[str]
) -> None:
    """A slip of the finger must not pass for a new reader, nor for one who left long ago."""
    problems = [
        f'"{name}" is in the model already. Leave out --new.' for name in new if name in known and name not in lapsed
    ]
    problems += [
        f'"{name}" last read on {lapsed[name]}, over a year before the records end. Check the name. Name a reader who '
        "has come back with --new."
        for name in sorted(lapsed.keys() & set(named) - set(new))
    ]
    by_case = {name.casefold(): name for name in known}
    for name in sorted(set(named) - set(known) - set(new)):
        nearest = get_close_matches(name.casefold(), by_case, n=1)
        hint = f'Did you mean "{by_case[nearest[0]]}"? ' if nearest else ""
        problems.append(f'"{name}" is not in the model. {hint}Name a new reader with --new.')
    if problems:
        raise InputError(*problems)


@click.command()
@click.argument("readers", nargs=-1)
@click.option(
    "--rota", type=_FILE, help="A table with the columns day, reader and, if wanted, site, role and max_reads."
)
@click.option("--cohort", help="Whose model in results/ to use, if there are several.")
@click.option("--model", type=_FILE, help="A pairing_model.json from elsewhere, or from other data.")
@click.option(
    "--new", multiple=True, metavar="READER", help="A reader who is not in the model yet, or is back after a year."
)
@click.option("--apart", multiple=True, nargs=2, metavar="READER READER", help="Two who must not read together.")
@click.option(
    "--reads-with",
    multiple=True,
    nargs=2,
    metavar="ROLE ROLE",
    help="The first reads only with the second.  [default: trainee senior]",
)
@click.option(
    "--same-site/--any-site",
    default=None,
    help="Pair only within a site: where each reader read most, unless told.  [default: as the recommendation]",
)
@click.option("--site", multiple=True, nargs=2, metavar="READER SITE", help="A reader's site, for --same-site.")
@click.option("--strategy", type=click.Choice(_STRATEGIES), help="[default: the run's recommendation]")
@click.option("--day", help="The day's name, which also draws the lots.  [default: today's date]")
@click.option("--output", type=click.Path(dir_okay=False), help="[default: pairs/<first day>.csv beside the model]")
def pair(
    readers: tuple[str, ...],
    rota: str | None,
    cohort: str | None,
    model: str | None,
    new: tuple[str, ...],
    apart: tuple[tuple[str, str], ...],
    reads_with: tuple[tuple[str, str], ...],
    same_site: bool | None,
    site: tuple[tuple[str, str], ...],
    strategy: str | None,
    day: str | None,
    output: str | None,
) -> None:
    """Print and save who should read with whom, for today's READERS or for each day of a rota."""
    from doubleread.pairing.daily import PairRules, Team, pair_day
    from doubleread.pairing.lists import describe_days, pairs_table
    from doubleread.pairing.rota import Shift, read_rota, role_rules
    from doubleread.readers.model_file import FittedReaders
    from doubleread.results.tables import write_table

    if bool(readers) == bool(rota):
        raise InputError("Give today's readers, or --rota, but not both.")
    path = Path(model) if model else _find_model(cohort)
    fitted = FittedReaders.load(path)
    if not model:
        _check_current(path, fitted.data_digest)
    strategy = strategy or fitted.choice or "random"
    if same_site is None:
        same_site = fitted.within_pools and strategy != "random"
    if site and not same_site:
        raise InputError("--site has an effect only with --same-site. Add that.")
    today = {day or date.today().isoformat(): Shift([*readers, *set(new) - set(readers)])}
    shifts, off_duty = read_rota(rota) if rota else (today, 0)
    named = {name for shift in shifts.values() for name in shift.readers}
    lapsed = {name: last for name, last in fitted.lapsed.items() if name in named}
    _check_names([*named, *(name for two in apart for name in two), *dict(site)], fitted.posterior.readers, lapsed, new)
    sites = fitted.sites | fitted.pools if same_site else None
    rules = PairRules(set(map(frozenset, apart)), role_rules(shifts.values(), reads_with), sites, dict(site))
    if not named:
        raise InputError(f"{rota}: every max_reads is 0, so nobody reads.")
    team = Team.of(fitted, named, new)
    days = [pair_day(team, label, shift, rules, strategy) for label, shift in shifts.items()]
    impossible = [f"{day.label}: no partner for {name}: {why}." for day in days for name, why in day.unpaired.items()]
    if not any(day.work for day in days):
        raise InputError("No pair can be formed.", *impossible)
    stem = re.sub(r"[\W_]", "-", days[0].label)[:60]
    saved = Path(output) if output else path.parent / "pairs" / f"{stem}.csv"
    if saved.resolve() in {Path(given).resolve() for given in (path, rota or path)}:
        raise InputError(f"{saved} is an input. Choose another --output.")
    if saved.exists() and not saved.is_file():
        raise InputError(f"{saved} is not an ordinary file. Choose another --output.")
    with atomic(saved) as scratch:
        write_table(pairs_table(team, days), scratch, fitted.synthetic)
        earlier = _keep_earlier(saved)
    click.echo("\n".join(describe_days(team, days, rules, strategy)))
    if off_duty:
        click.echo(f"Rows left out, since their max_reads is 0: {off_duty:,}")
    click.echo(f"Saved in {saved}{earlier}")
    if impossible:
        raise InputError(*impossible, "The list has everyone else. Change the rota or the rules for those days.")
