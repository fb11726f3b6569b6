"""The analyses for a notebook. With the same config they give the same tables as the workflow."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubleread.advice.pool import pool_tables, read_service
from doubleread.advice.yearly import CHOICES
from doubleread.cohort import Cohort
from doubleread.config import CohortConfig, Settings
from doubleread.config.base import suggestion
from doubleread.config.load import settings_with
from doubleread.errors import InputError
from doubleread.ingest.datacheck import data_check
from doubleread.monitoring.watch import watch_cohort
from doubleread.pairing import comparison
from doubleread.pathways.climbing import NO_AI
from doubleread.pathways.routes import ROUTES
from doubleread.readers.analysis import analyse_readers
from doubleread.readers.model_file import FittedReaders
from doubleread.results.estimates import Verdict
from doubleread.results.tables import Tables
from doubleread.runner.in_memory import advise_pairing, analyse_pathways, build_cohort, conclude
from doubleread.runner.study import analyses_of, load_study
from doubleread.words import worded


@dataclass(frozen=True, repr=False)
class LoadedCohort:
    """A cohort's `data`, the `config` that it came with, and the `tables` of its data check."""

    data: Cohort
    config: CohortConfig
    tables: Tables


@dataclass(frozen=True, repr=False)
class Readers:
    """The fitted `model`, its `tables`, and the `settings` that it was fitted under."""

    model: FittedReaders
    tables: Tables
    settings: Settings


def _labelled(tables: Tables, synthetic: bool) -> Tables:
    """The tables as the workflow writes them: in words, and marked if they are synthetic."""
    tables = worded(tables)
    return {name: table.assign(data="synthetic") for name, table in tables.items()} if synthetic else tables


def load_cohort(name: str, config: str | Path | None = None) -> LoadedCohort:
    """Read and check a cohort.

    Args:
        name: The cohort's name in the config, or that of a bundled one, such as `victoria`.
        config: The path of a config file. Without one, the bundled study's is used.

    Returns:
        The cohort, with its episodes in `data.episodes`, and `data_check`, `exclusions` and `data_notes` in `tables`.

    Raises:
        InputError: If the config or the extract has a mistake. The message says what to do.
    """
    cohorts = load_study([config] if config else []).cohorts
    if name not in cohorts:
        raise InputError(f'There is no cohort "{name}". {suggestion(name, cohorts)}')
    data = build_cohort(cohorts[name])
    return LoadedCohort(data, cohorts[name], _labelled(data_check(data), data.info.synthetic))


def fit_readers(cohort: LoadedCohort, **reader_model: Any) -> Readers:
    """Fit the reader model of Gommers 2024.

    Args:
        cohort: From `load_cohort`. Its readers must be identified.
        **reader_model: Keys of the config's `reader_model`, such as `estimator`, in place of the cohort's.

    Returns:
        The fitted readers, for `compare_pairings`. Their `tables` include each reader's rates, in `readers`.
    """
    settings = settings_with(cohort.config.settings, reader_model=reader_model)
    model, tables = analyse_readers(cohort.data, settings.reader_model, settings.inference.level, settings.seed)
    return Readers(model, _labelled(tables, model.synthetic), settings)


def compare_pairings(readers: Readers, **pairing: Any) -> Tables:
    """Compare the ways of pairing readers with random pairs.

    Args:
        readers: From `fit_readers`.
        **pairing: Keys of the config's `pairing`, such as `days`, in place of the cohort's.

    Returns:
        Tables by name: the `recommendation` on pairing, `pairing_advice` and `pairing_verdicts` behind it, and the
        paper's simulated year in `pairing`.
    """
    settings, model = settings_with(readers.settings, pairing=pairing), readers.model
    year = comparison.compare_pairings(model, settings.pairing, settings.inference.level, settings.seed)
    _, advice = advise_pairing(model, settings)
    return _labelled({"recommendation": advice.pop("pairing_choice")} | year | advice, model.synthetic)


def _with_only(settings: Settings, name: str, keys: dict[str, Any]) -> Settings:
    """The settings with the one pathway that gives results of this `name`. A capacity adds its own options to that."""
    in_config, at, score = name.partition("@")
    if at and keys.setdefault("score", score) != score:
        raise InputError(f'{name} names the score "{score}", and `score` names "{keys["score"]}". Give one of them.')
    if name == NO_AI and settings.recommend.capacity:
        return settings.model_copy(update={"pathways": {}})
    in_config = in_config.removesuffix("_for_capacity") if settings.recommend.capacity else in_config
    settings = settings_with(settings, ROUTES, pathways={in_config: keys})
    return settings.model_copy(update={"pathways": {in_config + at + score: settings.pathways[in_config]}})


def evaluate_pathway(cohort: LoadedCohort, name: str, **pathway: Any) -> Tables:
    """Compare one pathway with the current one.

    Args:
        cohort: From `load_cohort`. It needs the readers' decisions and an AI's score.
        name: A pathway of the cohort's config, a shipped one, or a name for the one that the keywords describe. It
            may be as a run prints it: `band_pass@vendor_a` is `band_pass` with that score alone.
        **pathway: Keys of a pathway in the config, such as `routes` and `thresholds`.

    Returns:
        Tables by name, among them its accuracy and workload in `pathways`, its `thresholds`, and `verdicts`. The
        verdict takes it as the only candidate, so it is at best `passes`: only `recommend` makes a choice.
    """
    if "pathways" not in analyses_of(cohort.config):
        raise InputError(f"{cohort.config.name} has no pathway analysis. That needs both reads, decisions and a score.")
    settings = _with_only(cohort.config.settings, name, pathway)
    tables = analyse_pathways(cohort.data, settings, cohort.config.source.programme.kept_reader)
    tables["verdicts"] = tables["verdicts"].replace({"verdict": {Verdict.RECOMMENDED.value: Verdict.PASSES.value}})
    kept = {table: tables[table] for table in tables if table not in (*CHOICES, "choices")}
    return _labelled(kept, cohort.data.info.synthetic)


def monitor(cohort: LoadedCohort) -> Tables:
    """Chart the episodes since go-live against what the locked pathway expected.

    Args:
        cohort: From `load_cohort`. Its config must name those episodes under `monitor`.

    Returns:
        The tables `monitoring`, `alarms`, `visible_fall` and `monitoring_notes`. No row in `alarms` means no alarm.
    """
    config = cohort.config
    if not config.monitor:
        raise InputError(f"{config.name} has no `monitor`. Name the episodes since go-live there.")
    tables = watch_cohort(config.name, config.source, config.monitor, config.watched)
    return _labelled(tables, cohort.data.info.synthetic)


def recommend(cohort: LoadedCohort) -> Tables:
    """Try all that the cohort's config lists, and answer each question that its data allow.

    Args:
        cohort: From `load_cohort`.

    Returns:
        Tables by name. `recommendation` has each question's choice and reason, `yearly` what it would change in a
        year, and the rest the evidence.
    """
    settings = cohort.config.settings
    tables: Tables = {}
    if "pathways" in analyses_of(cohort.config):
        tables = analyse_pathways(cohort.data, settings, cohort.config.source.programme.kept_reader)
    if "pairing" in analyses_of(cohort.config):
        tables |= advise_pairing(fit_readers(cohort).model, settings)[1]
    summary = conclude(cohort.data.info, cohort.tables | tables, settings)
    behind = {name: tables[name] for name in tables if name not in CHOICES}
    return _labelled(summary | behind, cohort.data.info.synthetic)


def pool(files: Iterable[str | Path], score: str | None = None) -> Tables:
    """Advise each unit of a service, from the counts that their runs wrote.

    Args:
        files: The path of each unit's `results/share/counts-<cohort>.json`.
        score: The name of the AI to pool, if the files have several.

    Returns:
        Tables by name: the `recommendation` with each unit's `choice`, `share` and `reason`; the service's `yearly`
        figures; the `ladder` of the summed counts; and the `units` side by side.

    Raises:
        InputError: If a file is damaged, a unit is given twice, or the files differ in their AI, versions or margins.
    """
    service = read_service([files] if isinstance(files, str | Path) else list(files), score)
    return _labelled(pool_tables(service), service.units[0].file.synthetic)
