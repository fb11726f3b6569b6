"""Each stage of the study, declared once. Its rule's files and params, and what `make clean` removes, follow from it.

`make clean` must work without an installation, so this module needs the standard library alone.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from doubleread.results.catalogue import COHORT_FILES, FIGURES, TABLES, tables_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    """One kind of job. It writes the tables that name it as their stage, its `figures`, and its other `files`."""

    name: str
    rule: str
    script: str = ""  # in scripts/, if not named after the rule. It and all that it imports are the stage's source
    data: tuple[str, ...] = ()  # other source, as patterns in the study's folder or the package
    analysis: str | None = None  # it runs for cohorts with this analysis, or else for all
    sections: tuple[str, ...]  # what it reads of a cohort's config: keys of `params.CohortPlan.values`
    inputs: tuple[str, ...]  # names of earlier stages' outputs
    files: Mapping[str, str] = field(default_factory=dict)  # paths in results/, by name
    figures: tuple[str, ...] = ()

    def outputs(self, cohort: str = "{cohort}") -> dict[str, str]:
        paths = {table: f"{{cohort}}/tables/{table}.csv" for table in tables_of(self.name)} | dict(self.files)
        for kind in ("png", "pdf"):
            paths |= {f"{figure}_{kind}": f"{{cohort}}/figures/{figure}.{kind}" for figure in self.figures}
        return {name: "results/" + path.format(cohort=cohort) for name, path in paths.items()}

    @property
    def per_cohort(self) -> bool:
        return any("{cohort}" in path for path in self.outputs().values())

    def logs(self, cohort: str = "{cohort}") -> list[str]:
        """A job's log, and the file of its time and memory."""
        folder = f"results/logs/{cohort}" if self.per_cohort else "results/logs"
        return [f"{folder}/{self.rule}.{kind}" for kind in ("log", "tsv")]


def makers(stages: Collection[Stage]) -> dict[str, Stage]:
    """The stage that makes each output. Refuses declarations that do not fit together."""
    found: dict[str, Stage] = {}
    for stage in stages:
        if unknown := [name for name in stage.inputs if name not in found]:
            raise TypeError(f"The stage {stage.name} reads {unknown}, which no stage before it makes.")
        if not stage.outputs() or stage.outputs().keys() & found:
            raise TypeError(f"The stage {stage.name} needs a table, figure or file, under a name of its own.")
        found |= dict.fromkeys(stage.outputs(), stage)
    if orphans := [table for table in TABLES if table not in found]:
        raise TypeError(f"The tables {orphans} name a stage that is not declared.")
    return found


def _drawing(analysis: str, *tables: str) -> Stage:
    return Stage(
        name=f"draw_{analysis}",
        rule=f"draw_{analysis}",
        script="draw_figures",
        data=_STYLE,
        analysis=analysis,
        sections=("disclosure",),
        inputs=("info", *tables_of("check"), *tables),
        files={f"{analysis}_for_report": f"private/figures/{{cohort}}/{analysis}"},
        figures=FIGURES[analysis],
    )


def _across_cohorts(rule: str, data: tuple[str, ...], **files: str) -> Stage:
    """Its rule says which cohorts it reads."""
    return Stage(name=rule, rule=rule, data=data, sections=(), inputs=(), files=files)


_STYLE, _PUBLISHED = ("present/figures/*.mplstyle",), ("config/published/*.yaml",)
# `built` is the mark that the others are from a build that finished.
_COHORT = dict(zip(("episodes", "reads", "breasts", "info", "built"), (*COHORT_FILES, "built"), strict=True))
_UNCOSTED = {f"uncosted_{table}": f"{{cohort}}/data/{table}.csv" for table in tables_of("costs")}
_REPORT = {
    "report": "share/report.html",
    "workbook": "share/tables.xlsx",
    "audit": "private/readers.html",
    "summary": "summary.txt",
}
_DRAFTS = {f"draft_{name}": f"private/draft/{path}" for name, path in _REPORT.items()}
_STAGES = (
    Stage(
        name="cohort",
        rule="build_cohort",
        data=(*_PUBLISHED, "config/calibration/*.yaml"),
        sections=("data", "analyses"),
        inputs=(),
        files={name: f"{{cohort}}/data/{file}" for name, file in _COHORT.items()},
    ),
    Stage(name="check", rule="check_data", sections=(), inputs=(*_COHORT,)),
    Stage(
        name="readers",
        rule="fit_readers",
        analysis="pairing",
        sections=("seed", "reader_model", "level"),
        inputs=(*_COHORT,),
        files={"fitted": "{cohort}/data/readers.json"},
    ),
    Stage(
        name="pairing",
        rule="simulate_pairing",
        analysis="pairing",
        sections=("seed", "pairing", "level"),
        inputs=("fitted",),
    ),
    Stage(
        name="advice",
        rule="advise_pairing",
        analysis="pairing",
        sections=("seed", "pairing", "inference", "data_digest"),
        inputs=("fitted",),
        files={"model": "{cohort}/pairing_model.json"},
    ),
    Stage(
        name="scores",
        rule="evaluate_scores",
        analysis="scores",
        sections=("seed", "inference", "tuning"),
        inputs=(*_COHORT,),
    ),
    Stage(
        name="pathways",
        rule="evaluate_pathways",
        analysis="pathways",
        sections=("seed", "pathways", "inference", "tuning", "detection", "interaction", "kept_reader", "goal_costs"),
        inputs=(*_COHORT,),
        files=_UNCOSTED | {"workload": "{cohort}/data/workload.npz"},
    ),
    Stage(
        name="costs",
        rule="add_costs",
        analysis="pathways",
        sections=("costs", "level"),
        inputs=("info", "workload", *_UNCOSTED),
    ),
    _drawing("pairing", *tables_of("readers"), *tables_of("pairing"), *tables_of("advice")),
    _drawing("scores", *tables_of("scores")),
    _drawing("pathways", *tables_of("pathways"), *_UNCOSTED),
    _across_cohorts("gommers2024", _STYLE + _PUBLISHED, gommers="papers/gommers2024"),
    _across_cohorts("frazer2022", _STYLE + _PUBLISHED, frazer="papers/frazer2022"),
    _across_cohorts("reproduction", _PUBLISHED, table="papers/reproduction.csv", page="papers/reproduction.md"),
    _across_cohorts("write_report", ("workflow/report/*.*", *_PUBLISHED), **_DRAFTS),
    _across_cohorts("share_report", (), **_REPORT),
)
STAGES = {stage.name: stage for stage in _STAGES}
MAKERS = makers(_STAGES)


def stages_for(analyses: Collection[str]) -> list[Stage]:
    """The stages of a cohort with these analyses."""
    return [stage for stage in _STAGES if stage.per_cohort and stage.analysis in (None, *analyses)]


def tables_for(analyses: Collection[str]) -> list[str]:
    return [table for table in TABLES if MAKERS[table] in stages_for(analyses)]


def paths_of(names: Iterable[str], cohort: str = "{cohort}") -> dict[str, str]:
    """Where the outputs of these names are."""
    return {name: MAKERS[name].outputs(cohort)[name] for name in names}
