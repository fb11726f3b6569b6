"""Merge users' config files over the defaults, and validate the result."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from doubleread.config.base import ONE_OR_MORE, suggestion
from doubleread.config.locations import CONFIG
from doubleread.config.monitor import Monitor
from doubleread.config.pathway import Pathway, old_score
from doubleread.config.settings import Settings
from doubleread.config.source import Development, Source, file_alone, score_names
from doubleread.config.vocabulary import Analysis
from doubleread.config.yaml_text import read_yaml
from doubleread.errors import InputError

Raw = dict[str, Any]
Names = Collection[str]
Model = TypeVar("Model", bound=BaseModel)

_REPLACED = ("cohorts", "pathways")
_FOLDERS_IN_USE = ("papers", "share", "logs", "private", "readme.md", "summary.txt")
_NOT_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?|.*\.", re.IGNORECASE)


@dataclass(frozen=True)
class CohortConfig:
    """One cohort's source, and its settings with the top-level ones filled in. No `analyses` means all possible."""

    name: str
    source: Source
    settings: Settings
    analyses: tuple[Analysis, ...] | None
    monitor: Monitor | None = None

    @property
    def watched(self) -> Pathway:
        """The locked pathway of its `monitor`."""
        assert self.monitor and self.monitor.pathway
        return self.settings.pathways[self.monitor.pathway]


@dataclass(frozen=True)
class Study:
    cohorts: dict[str, CohortConfig]
    papers: bool  # whether a run makes the papers' figures and tables, and what only they use


def merge(base: Raw, over: Mapping[str, Any], replaced: Sequence[str] = _REPLACED) -> Raw:
    """`over` on top of `base`: mappings merge, but for the `replaced` sections."""
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value, ()) if both and key not in replaced else value
    return merged


def _located(section: Any, folder: Path) -> Any:
    """A config, or a section of it, with each path in it taken from `folder`."""
    if not isinstance(section, dict):
        return section

    def absolute(path: Any) -> Any:
        if isinstance(path, list):
            return [absolute(part) for part in path]
        return str((folder / Path(path).expanduser()).resolve()) if isinstance(path, str) else _located(path, folder)

    located = dict(section)
    for key, value in section.items():
        if key in ("file", "join", "locked", "monitor", "folder", "models", "manifest"):
            located[key] = absolute(value)
        elif key in ("development", "images", "cancers"):
            located[key] = _located(value, folder)
        elif key in ("cohorts", "pathways") and isinstance(value, dict):
            located[key] = {str(name): _located(entry, folder) for name, entry in value.items()}
    return located


def _with_named_defaults(settings: Raw, shipped: Raw) -> Raw:
    """A pathway with the name of a shipped one and no routes of its own starts from the shipped one.

    Having been asked for, it is tried in any programme.
    """
    pathways = settings.get("pathways")
    if not isinstance(pathways, dict):
        return settings
    filled = dict(pathways)
    for name, given in pathways.items():
        if name in shipped and isinstance(given, dict | None) and {"routes", "locked"}.isdisjoint(given or {}):
            given = given or {}
            point = ("thresholds", "search")
            dropped = ("only_for", *((*point, "ladder") if given.keys() & point else ()))
            kept = {k: v for k, v in shipped[name].items() if k not in dropped}
            filled[name] = kept | given
    return settings | {"pathways": filled}


def _problems(error: ValidationError, where: tuple[str, ...]) -> list[str]:
    problems = []
    for found in error.errors():
        path = ".".join(str(part) for part in (*where, *found["loc"]) if "[" not in str(part))
        message = found["msg"].removeprefix("Value error, ")
        if found["type"] == "literal_error":
            valid = re.findall(r"'(.*?)'", found["ctx"]["expected"])
            message = f'"{found["input"]}" is not allowed. {suggestion(found["input"], valid)}'
        elif found["type"].startswith("date"):
            message = f'Write "{found["input"]}" as year-month-day, as in 2019-06-01.'
        elif found["type"] == "less_than_equal" and found["ctx"]["le"] <= 1:
            message += f", not {found['input']}. Rates are fractions here: 2 points are 0.02."
        elif found["type"] == "missing":
            message = "This key is needed. Add it."
        elif found["type"] != "value_error" and isinstance(found["input"], str | int | float):
            message += f', not "{found["input"]}".'
        problems.append(f"config{', ' + path if path else ''}: {message}")
    return problems


def _validated(
    model: type[Model], raw: Raw, where: tuple[str, ...], problems: list[str], routes: Names = ()
) -> Model | None:
    try:
        return model.model_validate(raw, context=routes)
    except ValidationError as error:
        problems += _problems(error, where)
        return None


def name_problems(names: Sequence[str]) -> list[str]:
    """A cohort's name becomes a folder, and on a cluster a part of commands that others put together."""
    folded = [name.casefold() for name in names]
    reserved = [name for name in names if sys.platform == "win32" and _NOT_ON_WINDOWS.fullmatch(name)]
    return [
        f'config, cohorts: "{name}" cannot name a folder on Windows, which keeps CON, PRN, AUX, NUL, COM1 and LPT1 '
        "for devices, and drops a last full stop. Use another name."
        for name in reserved
    ] + [
        f'config, cohorts: "{name}" cannot name a folder of its own in results/. Use a name that is not taken, made '
        "of letters, digits, spaces and _ - . + & % #, with a letter or digit first."
        for name, key in zip(names, folded, strict=True)
        if not re.fullmatch(r"\w[\w .+&%#-]{0,79}(?<! )", name) or key in _FOLDERS_IN_USE or folded.count(key) > 1
    ]


def _lacking_files(source: Source, monitor: Monitor | None) -> list[str]:
    files, images = [*source.files, *(monitor.files if monitor else ())], source.images
    files += filter(None, [*images.models, images.manifest]) if images else ()
    lacking = [f"file {path}" for path in files if not Path(path).is_file()]
    if images and images.folder and not Path(images.folder).is_dir():
        lacking.append(f"folder {images.folder}")
    return [f"no {what}. Paths start at the config's folder." for what in lacking]


def _pathway_problems(settings: Settings, source: Source | None) -> Iterator[str]:
    """What a pathway asks of the rest of its cohort's config."""
    scores = score_names(source, source.columns) if source else []
    for name, pathway in settings.pathways.items():
        if pathway.search.goal == "lowest_cost" and not settings.costs:
            yield f"the pathway {name} seeks the lowest cost. Set `costs`."
        if source and source.columns and scores and pathway.score and pathway.score not in scores:
            yield f'the pathway {name} asks for the score "{pathway.score}". {suggestion(pathway.score, scores)}'
        if source and (lock := pathway.locked) and lock.score:
            # A score that a lock is moved to may point either way.
            score = old_score(pathway, settings.pathways, scores) if pathway.keep else pathway.score or lock.score
            negated = score in source.lower_is_suspicious if len(scores) > 1 else bool(source.lower_is_suspicious)
            if score is not None and negated != lock.lower_is_suspicious:
                yield (
                    f"the lock of {name} and `lower_is_suspicious` disagree on whether low scores are suspicious. "
                    "Give the scores as they were when it was locked."
                )


def _cohort(
    name: str, raw: Any, shared: Raw | None, shipped: Raw, problems: list[str], routes: Names
) -> CohortConfig | None:
    """`shared` has the top-level settings, or is None if those are at fault. What is wrong goes to `problems`."""
    where, start = ("cohorts", name), f"config, cohorts.{name}"
    if not isinstance(raw, dict):
        problems.append(f"{start}: give `file` or `reconstruct` under it.")
        return None
    valid = [*Source.model_fields, *Settings.model_fields, "analyses", "monitor"]
    problems += [f'{start}: Unknown key "{key}". {suggestion(key, valid)}' for key in raw if key not in valid]
    source = _validated(Source, {key: raw[key] for key in raw if key in Source.model_fields}, where, problems)
    analyses = raw.get("analyses")
    try:
        analyses = TypeAdapter(Annotated[tuple[Analysis, ...], ONE_OR_MORE] | None).validate_python(analyses)
    except ValidationError as error:
        problems += _problems(error, (*where, "analyses"))
    live = raw.get("monitor")
    monitor = _validated(Monitor, file_alone(live), (*where, "monitor"), problems) if live else None
    if source:
        problems += [f"{start}: {problem}" for problem in _lacking_files(source, monitor)]
    if shared is None:
        return None
    overrides = {key: raw[key] for key in raw if key in Settings.model_fields}
    settings = _validated(Settings, _with_named_defaults(merge(shared, overrides), shipped), where, problems, routes)
    if not settings:
        return None
    problems += [f"{start}: {problem}" for problem in _pathway_problems(settings, source)]
    if monitor:
        try:
            monitor = monitor.model_copy(update={"pathway": monitor.watched(settings.pathways)})
        except ValueError as error:
            problems.append(f"{start}.monitor: {error}")
    if source and settings.judged_on_all and source.file and not source.development.file:
        source = source.model_copy(update={"development": Development(share=0)})
    return CohortConfig(name, source, settings, analyses, monitor) if source else None


def _price_problems(cohorts: Sequence[CohortConfig]) -> list[str]:
    """Cohorts may share one list of prices, so each vendor in it need be a score of only one of them."""
    scores = ["ai", *(score for cohort in cohorts for score in score_names(cohort.source, cohort.source.columns))]
    priced = (vendor for cohort in cohorts if cohort.settings.costs for vendor in cohort.settings.costs.vendors)
    return [
        f'config, costs: "{vendor}" has a price, but no cohort has a score of that name. {suggestion(vendor, scores)}'
        for vendor in priced
        if vendor not in scores
    ]


def load_study(
    files: Sequence[str | Path] = (), overrides: Mapping[str, Any] | None = None, routes: Names = ()
) -> Study:
    """The study that config `files`, and then `overrides`, make of the defaults. Reports all problems at once.

    Given the names of the `routes`, it refuses a pathway with any other.
    """
    layers = [(read_yaml(file), file.resolve().parent) for file in map(Path, files)]
    return study_of([*layers, (dict(overrides or {}), Path.cwd())], routes)


def study_of(layers: Sequence[tuple[Raw, Path]], routes: Names = ()) -> Study:
    """The study that configs make of the defaults, in order. Each comes with the folder where its paths start."""
    defaults = _located(read_yaml(CONFIG / "config.yaml"), CONFIG)
    given: Raw = {}
    for layer, folder in layers:
        given = merge(given, _located(layer, folder), ())
    config = merge(defaults, given)

    cohorts = config.pop("cohorts")
    valid = ["cohorts", "papers", *Settings.model_fields]
    problems = [f'config: Unknown key "{key}". {suggestion(key, valid)}' for key in config if key not in valid]
    try:
        papers = TypeAdapter(bool | None).validate_python(config.pop("papers", None))
    except ValidationError:
        problems.append("config, papers: write true or false.")
    config = {key: value for key, value in config.items() if key in valid}
    sound = _validated(Settings, _with_named_defaults(config, defaults["pathways"]), (), problems, routes)
    if not isinstance(cohorts, dict) or not cohorts:
        raise InputError(*problems, "config, cohorts: name at least one, as in `north: {file: extract.csv}`.")
    problems += name_problems(list(cohorts))
    shared = config if sound else None
    loaded = [_cohort(name, raw, shared, defaults["pathways"], problems, routes) for name, raw in cohorts.items()]
    if problems := problems or _price_problems([cohort for cohort in loaded if cohort]):
        raise InputError(*dict.fromkeys(problems))
    bundled = any(cohort.source.reconstruct for cohort in loaded if cohort)
    return Study({cohort.name: cohort for cohort in loaded if cohort}, bundled if papers is None else papers)


def settings_with(settings: Settings | None = None, routes: Names = (), **sections: Any) -> Settings:
    """`settings`, or else the defaults, with `sections` merged over them as a config's would be."""
    base = read_yaml(CONFIG / "config.yaml")
    del base["cohorts"]
    named = base["pathways"]
    if settings:
        base = settings.model_dump(mode="json", exclude_unset=True)
        named |= base["pathways"]
    problems: list[str] = []
    changed = _validated(Settings, _with_named_defaults(merge(base, sections), named), (), problems, routes)
    if changed is None:
        raise InputError(*problems)
    return changed
