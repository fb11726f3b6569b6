"""The record that declares a stage, and the files that follow from it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import product

from doubleread.results.catalogue import TABLES, tables_of
from doubleread.results.specs import Use


@dataclass(frozen=True, eq=False)
class Stage:
    """One kind of job. It writes the tables that name it in the catalogue, its `figures` and its other `files`."""

    name: str
    script: str  # in scripts/
    _: KW_ONLY
    analysis: str | None = None  # it runs for the cohorts with this analysis, or else for all
    settings: tuple[str, ...] = ()  # what it reads of a cohort's config: keys of `CohortPlan.values`
    inputs: Collection[str] = ()  # the names of earlier stages' outputs
    files: Mapping[str, str] = field(default_factory=dict)  # paths in results/, by name
    figures: tuple[str, ...] = ()
    paper_figures: tuple[str, ...] = ()  # drawn with `papers`, or as targets
    words: tuple[str, ...] = ()  # tables of facts, which it writes as sentences
    brief: str = ""  # a path in results/ that its one job writes for every cohort
    source: tuple[str, ...] = ()  # what it depends on besides its imports: patterns in the study or the package
    sharded: bool = False  # whether many jobs come before its own
    memory: tuple[float, float] = (800, 40)  # in MB: a base, and more for each MB of input
    minutes: tuple[float, float] = (5, 0)  # likewise

    @property
    def rule(self) -> str:
        """The name of its rule and of its logs. That is its script's, unless several stages share the script."""
        return self.name if self.figures or self.brief else self.script

    @cached_property
    def paths(self) -> dict[str, str]:
        """Every output by its name, with `{cohort}` in place of the cohort."""
        tables = [TABLES[name] for name in tables_of(self.name)]
        paths = {table.name: f"{{cohort}}/{table.folder}/{table.name}.csv" for table in tables}
        paths |= {
            f"copy_{table.name}": f"{{cohort}}/tables/{table.name}.csv" for table in tables if table.use is Use.WORKING
        }
        paths |= {f"worded_{name}": f"{{cohort}}/tables/{name}.csv" for name in self.words}
        for figure, kind in product((*self.figures, *self.paper_figures), ("png", "pdf")):
            paths[f"{figure}_{kind}"] = f"{{cohort}}/figures/{figure}.{kind}"
        return {name: f"results/{path}" for name, path in {**paths, **self.files}.items()}

    @cached_property
    def for_papers(self) -> set[str]:
        """The names of the outputs that are made only with `papers`, or as targets."""
        tables = [name for name, table in TABLES.items() if table.use is Use.PAPERS]
        figures = [f"{figure}_{kind}" for figure, kind in product(self.paper_figures, ("png", "pdf"))]
        copies = [name for name in self.paths if name.startswith("copy_")]
        return self.paths.keys() & {*tables, *(f"worded_{name}" for name in tables), *figures, *copies}

    @cached_property
    def per_cohort(self) -> bool:
        return any("{cohort}" in path for path in self.paths.values())

    def outputs(self, cohort: str = "{cohort}", papers: bool = True) -> dict[str, str]:
        """The paths of one cohort's outputs, by name."""
        names = [name for name in self.paths if papers or name not in self.for_papers]
        return {name: self.paths[name].format(cohort=cohort) for name in names}

    def briefs(self, cohorts: Iterable[str]) -> dict[str, str]:
        paths = (f"results/{self.brief.format(cohort=name)}" for name in cohorts if self.brief)
        return {f"brief_{number}": path for number, path in enumerate(paths)}

    def logs(self, cohort: str = "{cohort}", suffix: str = "") -> list[str]:
        """A job's log, the file of its time and memory, and any folder of shards' logs."""
        folder = f"results/logs/{cohort}" if self.per_cohort else "results/logs"
        files = [f"{folder}/{self.rule}{suffix}.{kind}" for kind in ("log", "tsv")]
        return [*files, f"{folder}/shards"] if self.sharded else files


FOR_PAPERS = "_for_papers"  # ends the name of the rule that makes the papers' outputs as targets


def makers(stages: Iterable[Stage]) -> dict[str, Stage]:
    """The stage that makes each output. Refuses declarations that do not fit together."""
    found: dict[str, Stage] = {}
    for stage in stages:
        if unknown := [name for name in stage.inputs if name not in found]:
            raise TypeError(f"The stage {stage.name} reads {unknown}, which no stage before it makes.")
        if not (stage.paths or stage.brief) or stage.paths.keys() & found:
            raise TypeError(f"The stage {stage.name} needs a table, figure or file, under a name of its own.")
        found |= dict.fromkeys(stage.paths, stage)
    if orphans := [table for table in TABLES if table not in found]:
        raise TypeError(f"The tables {orphans} name a stage that is not declared.")
    return found
