"""A study from config files, checked against the routes that exist. The Snakefile imports this, so it stays light."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from doubleread import config
from doubleread.config import CohortConfig
from doubleread.config.load import Raw, Study, merge, study_of
from doubleread.config.vocabulary import COUNTRIES, Analysis
from doubleread.config.yaml_text import read_yaml
from doubleread.errors import InputError
from doubleread.ingest.roles import choose_analyses
from doubleread.pathways.routes import ROUTES, routes_named, uses_ai

load_study = partial(config.load_study, routes=ROUTES)


def analyses_of(config: CohortConfig) -> tuple[Analysis, ...]:
    """The analyses that will run: those asked for, or all that the columns allow. It reads no more than headers."""
    if not config.source.reconstruct:
        with_ai = (uses_ai(routes_named(way.routes, way.by_lot)) for way in config.settings.pathways.values())
        without_ai = bool(config.settings.recommend.capacity) or not all(with_ai)
        return choose_analyses(config.name, config.source, config.analyses, without_ai)
    if config.source.reconstruct in COUNTRIES:
        if set(config.analyses or ()) - {"pairing"}:
            raise InputError(f"config, cohorts.{config.name}: it has no AI scores, so only `pairing` can run.")
        return ("pairing",)
    chosen = config.analyses or ("pairing", "pathways")
    return tuple(dict.fromkeys((*chosen, "scores"))) if "pathways" in chosen else chosen


def _sections(typed: Any, text: Any) -> Iterator[tuple[Raw, Raw]]:
    """A file, and then each mapping in it: as Snakemake reads it, and as it is written."""
    if isinstance(typed, dict) and isinstance(text, dict):
        yield typed, text
        for key in typed.keys() & text.keys():
            yield from _sections(typed[key], text[key])


def _within(section: Any, given: Any) -> bool:
    """Whether `given` can have come from `section`, by merging other things over it."""
    if not (isinstance(section, Mapping) and isinstance(given, Mapping)):
        return True
    return all(key in given and _within(value, given[key]) for key, value in section.items())


def _changes(given: Mapping[str, Any], before: Mapping[str, Any]) -> Raw:
    """What must be merged over `before` to get `given`."""
    changed = {key: value for key, value in given.items() if key not in before or before[key] != value}
    return {
        key: _changes(value, before[key]) if isinstance(value, Mapping) and isinstance(before.get(key), dict) else value
        for key, value in changed.items()
    }


def workflow_study(given: Mapping[str, Any], files: Iterable[str | Path]) -> Study:
    """The study of a Snakefile's `config`, which in a module may be one section of a file, or come from none.

    Snakemake has forgotten the folder that a path starts at, and has turned the code `007` into 7 and `NO` into false.
    So whatever stands in one of the config `files` is taken from there again.
    """
    layers, from_files = [], dict[str, Any]()
    for file in map(Path, files):
        text = read_yaml(file)
        sections = list(_sections(yaml.safe_load(file.read_bytes()), text))
        same = [(typed, written) for typed, written in sections if typed == given]
        studies = [(typed, written) for typed, written in sections if written is text or "cohorts" in typed]
        for typed, written in (same or [study for study in studies if _within(study[0], given)])[:1]:
            from_files = merge(from_files, typed, ())
            layers.append((written, file.resolve().parent))
    return study_of([*layers, (_changes(given, from_files), Path.cwd())], ROUTES)
