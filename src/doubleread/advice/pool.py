"""Advice for the units of a service, from their counts alone.

Their counts are summed, and the sum climbs the ladder by the usual rule. Each unit then stops where its own losses stop
being acceptable, or a group of its own has a veto. It takes its own answer if that is higher. A unit whose cancers
clearly score lower than the others' neither lends nor borrows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from doubleread.advice.counts import UnitCounts
from doubleread.advice.pathways import step_row
from doubleread.advice.shortfall import cancers_for_a_ladder, ladder_may_pass, roughly
from doubleread.advice.year_size import NOMINAL
from doubleread.errors import InputError
from doubleread.facts import Fact
from doubleread.pathways.ladder import SHARES, cancers_lost, lead_over_lot
from doubleread.results.estimates import Evidence, Step, Today, Verdict
from doubleread.results.tables import Row, Tables, table_of
from doubleread.rule import Rule
from doubleread.stats.intervals import Estimate, clopper_pearson, wilson

MOST_UNITS = 1000
COMPARED_AT = 0.8  # units are compared on the cancers below this share of the scores, where each has enough to tell
_TIED = 0.011  # tied scores may put a step this far above a share, and still count for it
# The columns of `Unit.counts`.
SHARE, FOUND_BELOW, LOST, SPARED, READS_SAVED, VETOED = range(6)


@dataclass(frozen=True)
class Unit:
    """One unit's `file`, seen for one score. Weighted counts are brought to the effective number of its cancers."""

    file: UnitCounts
    score: str

    @property
    def name(self) -> str:
        return self.file.cohort

    @property
    def _effective(self) -> float:
        return self.file.effective_cancers / self.file.cancers

    @property
    def today(self) -> np.ndarray:
        return self._effective * np.array(self.file.today._replace(unscored=self.file.ladders[self.score].unscored))

    @property
    def at_risk(self) -> float:
        return self._effective * self.file.ladders[self.score].at_risk

    @cached_property
    def counts(self) -> np.ndarray:
        """Its highest step at or below each of the `SHARES`, (shares, columns). Below its first, all are nil."""
        steps = np.array([[0] * 6, *(list(step.model_dump().values()) for step in self.file.ladders[self.score].steps)])
        steps[:, FOUND_BELOW:VETOED] *= self._effective
        return steps[np.searchsorted(steps[:, SHARE], SHARES + _TIED, side="right") - 1]


def summed_steps(units: Sequence[Unit]) -> list[Step]:
    """The ladder of these units taken together, with a step for each of the `SHARES`."""
    today, level = Today(*sum(unit.today for unit in units)), units[0].file.level  # type: ignore[misc]
    at_risk, counts = sum(unit.at_risk for unit in units), np.sum([unit.counts for unit in units], axis=0)
    by_lot = np.sum([unit.counts[:, SHARE] * unit.at_risk for unit in units], axis=0)

    def step(place: int) -> Step:
        lost = counts[place, LOST]
        spared, saved = counts[place, SPARED] / today.false_recalls, counts[place, READS_SAVED] / today.reads
        evidence = Evidence(
            cancers=cancers_lost(lost, today, today.cancers, level),
            spared=Estimate(spared, 0, spared),  # a ladder adds no recall, and is not advised for dropping some
            reads_saved=Estimate(saved, saved, saved),
            cancers_by_ai=lead_over_lot(lost, by_lot[place], at_risk, 1, level).times(1 / today.found),
            spared_by_ai=Estimate(0, 0, 0),
        )
        return Step(SHARES[place], today, lost, saved, evidence, [], counts[place, FOUND_BELOW], at_risk, today.cancers)

    return [step(place) for place in range(len(SHARES))]


@dataclass(frozen=True)
class UnitAdvice:
    """The `place` among the `SHARES` that a unit is advised, or None. The `basis` is the ladder that this rests on."""

    unit: Unit
    place: int | None
    basis: list[Step]
    differs: bool
    reason: list[Fact]

    @property
    def share(self) -> float:
        return 0 if self.place is None else float(self.unit.counts[self.place, SHARE])


@dataclass(frozen=True)
class Service:
    """Several units' counts for one score."""

    units: list[Unit]

    def rule(self, steps: list[Step]) -> Rule:
        return Rule.for_pathways(steps[0].today, self.units[0].file.margins, self.units[0].file.worthwhile)

    def top(self, steps: list[Step]) -> int | None:
        """The highest safe step, if that passes the rule."""
        place = self.rule(steps).highest_safe_step(steps)
        return place if self.rule(steps).judge(steps[place].evidence).verdict == Verdict.PASSES else None

    @cached_property
    def low_scoring(self) -> np.ndarray:
        """For each unit: the cancers found below `COMPARED_AT`, and all that were found, (units, 2)."""
        place = int(np.searchsorted(SHARES, COMPARED_AT - 1e-9))
        return np.array([[unit.counts[place, FOUND_BELOW], Today(*unit.today).found] for unit in self.units])

    @cached_property
    def differs(self) -> np.ndarray:
        """The units with clearly more than their part of the low-scoring cancers, allowing for the number of units."""
        below, found = self.low_scoring.T
        chance = bdtrc(np.floor(below) - 1, int(np.ceil(below.sum())), found / found.sum())
        return chance < (1 - self.units[0].file.level) / (2 * len(self.units))

    @cached_property
    def steps(self) -> list[Step]:
        """The ladder of the units that are alike."""
        alike = [unit for unit, differs in zip(self.units, self.differs, strict=True) if not differs]
        return summed_steps(alike or self.units)

    @cached_property
    def place(self) -> int | None:
        return self.top(self.steps)

    @cached_property
    def why_not(self) -> Fact:
        """Why the sum passes at no step."""
        first, today = self.units[0].file, self.steps[0].today
        margin = first.margins.sensitivity
        if margin and ladder_may_pass(self.steps, self.rule(self.steps), margin, first.level):
            needed = roughly(cancers_for_a_ladder(margin, first.level, 1.2 * today.cancers))
            return Fact("pool_too_few", needed=needed, cancers=today.cancers)
        return Fact("pool_too_weak")

    def _advise(self, unit: Unit, differs: bool) -> UnitAdvice:
        alone = summed_steps([unit])
        rule, own_top, lent = self.rule(alone), self.top(alone), None if differs else self.place
        acceptable = [step.evidence.cancers.value >= -rule.acceptable["cancers"] - 1e-9 for step in alone]
        own_stop = [*acceptable, False].index(False) - 1
        borrowed = -1 if lent is None else min(lent, own_stop)
        highest = max(borrowed, -1 if own_top is None else own_top)
        place = next((place for place in range(highest, -1, -1) if not unit.counts[place, VETOED]), -1)
        basis = self.steps if 0 <= place <= borrowed else alone

        if place < highest:
            limit = Fact("pool_vetoed")
        elif highest > borrowed:
            limit = Fact("pool_own_answer")
        elif lent is None:
            limit = Fact("pool_alone_too_few") if differs else self.why_not
        else:
            limit = Fact("pool_as_the_service") if place == lent else Fact("pool_own_stop", service=SHARES[lent])
        reason = [limit, Fact("pool_differs")] if differs else [limit]
        if place < 0 or not rule.judge(alone[place].evidence).worthwhile:
            return UnitAdvice(unit, None, basis, differs, [Fact("keep_pathway"), *reason])
        share, step = float(unit.counts[place, SHARE]), alone[place]
        advice = Fact("pool_advised", share=share, saved=step.work_saved, lost=step.lost, cancers=step.today.cancers)
        lock = Fact("pool_lock", cohort=unit.name, share=share, score=unit.score, named=len(unit.file.ladders) > 1)
        return UnitAdvice(unit, place, basis, differs, [advice, *reason, lock])

    @cached_property
    def advice(self) -> list[UnitAdvice]:
        return [self._advise(unit, bool(differs)) for unit, differs in zip(self.units, self.differs, strict=True)]

    @cached_property
    def yearly(self) -> list[tuple]:
        """The rows of the table `yearly` for the whole service, if each unit follows its advice.

        A unit stops where it has lost few cancers, so its own count would flatter it. Its loss is taken from the ladder
        that its advice rests on, and the units' limits are added up. Unless every unit knows the size of its year, the
        figures are for `NOMINAL` episodes.
        """
        files = [unit.file for unit in self.units]
        episodes = np.array([file.cancers + file.without_cancer for file in files])
        dated = all(file.episodes_per_year for file in files)
        per_year = (
            np.array([file.episodes_per_year for file in files]) if dated else NOMINAL * episodes / episodes.sum()
        )
        today, changes = np.zeros(3), np.zeros((3, 3))
        for advice, file, scale in zip(self.advice, files, per_year / episodes, strict=True):
            now = scale * np.array([file.found, file.false_recalls, file.reads])
            today += now
            if advice.place is not None:
                counts, unit_today = advice.unit.counts[advice.place], Today(*advice.unit.today)
                changes[0] += now[0] * np.array(advice.basis[advice.place].evidence.cancers)
                for row, column, of in ((1, SPARED, unit_today.false_recalls), (2, READS_SAVED, unit_today.reads)):
                    low, high = wilson(counts[column] / of, of, file.level)
                    changes[row] -= now[row] * np.array([counts[column] / of, high, low])
        blank = (np.nan,) * 5
        rows: list[tuple] = [("year", "dates" if dated else "nominal", "episodes", per_year.sum(), *blank)]
        for metric, now, change in zip(("cancers_found", "fp", "human_reads"), today, changes, strict=True):
            rows.append(("pathways", "current", metric, now, *blank))
            rows.append(("pathways", "ladder", metric, now + change[0], np.nan, np.nan, *change))
        return rows


def _forest_row(service: Service, steps: list[Step], low_scoring: tuple[float, float]) -> Row:
    """A unit's loss at the service's step or, where that has none, halfway up; and its cancers with low scores."""
    place, first = len(SHARES) // 2 if service.place is None else service.place, service.units[0].file
    today, (below, found) = steps[0].today, low_scoring
    return {
        "cancers": today.cancers,
        "lost_at": SHARES[place],
        **steps[place].evidence.cancers.times(-today.found / (today.scored_share * today.cancers)).as_columns("lost"),
        "margin": first.margins.sensitivity,
        "low_scoring_at": COMPARED_AT,
        **Estimate(below / found, *clopper_pearson(below, found, first.level)).as_columns("low_scoring"),
    }


def pool_tables(service: Service) -> Tables:
    """`recommendation` for each unit, the service's `yearly` figures and its `ladder`, and the `units` side by side."""
    answers, units = [], []
    for advice, low_scoring in zip(service.advice, service.low_scoring, strict=True):
        name, choice = advice.unit.name, "current" if advice.place is None else "ladder"
        answers.append({"cohort": name, "choice": choice, "share": advice.share, "reason": advice.reason})
        forest = _forest_row(service, summed_steps([advice.unit]), low_scoring)
        units.append({"cohort": name, "share": advice.share, "differs": advice.differs} | forest)
    together = _forest_row(service, service.steps, service.low_scoring[~service.differs].sum(axis=0))
    label = "The rest together" if service.differs.any() else "All together"
    units.append(
        {"cohort": label, "share": 0 if service.place is None else SHARES[service.place], "differs": False} | together
    )
    rule = service.rule(service.steps)
    steps = [step_row("ladder", step, rule, False, place == service.place) for place, step in enumerate(service.steps)]
    return {
        "recommendation": pd.DataFrame(answers),
        "yearly": table_of("yearly", service.yearly),
        "ladder": table_of("ladder", steps),
        "units": pd.DataFrame(units),
    }


def _refuse_unless_alike(files: dict[str, UnitCounts], what: str, values: list, remedy: str) -> None:
    paths = list(files)
    for path, value in zip(paths, values, strict=True):
        if value != values[0]:
            raise InputError(f"{paths[0]} and {path} have different {what}: {values[0]} against {value}. {remedy}")


def _refuse_repeats(named: list[tuple[str, UnitCounts]]) -> None:
    seen: dict[object, str] = {}
    for path, file in named:
        steps = tuple(step for ladder in file.ladders.values() for step in ladder.steps)
        for key, what in (
            (file.cohort.casefold(), f'are both of "{file.cohort}"'),
            ((file.today, steps), "have the same counts"),
        ):
            if key in seen:
                raise InputError(
                    f"{seen[key]} and {path} {what}, so one unit is given twice. Give each once. Two units need two "
                    "names under `cohorts`."
                )
            seen[key] = path


def service_of(named: list[tuple[str, UnitCounts]], score: str | None = None) -> Service:
    """From each unit's counts, with the name of its file. Counts that cannot be added up are refused."""
    _refuse_repeats(named)
    files = dict(named)
    for path, file in named:
        if not file.ladders:
            raise InputError(
                f"{path} has no steps to pool. That takes double reading, a score, and `ladder` among the pathways, "
                "in a sample that is not enriched and whose scores do not shift."
            )
        if score is not None and score not in file.ladders:
            raise InputError(f'{path} has no AI called "{score}", but only: {", ".join(file.ladders)}.')
    if score is None:
        names = [", ".join(sorted(file.ladders)) for file in files.values()]
        _refuse_unless_alike(files, "AIs", names, "Pool one AI at a time, under one name, and name it with --score.")
        if len(named[0][1].ladders) > 1:
            raise InputError(f"The files have several AIs: {names[0]}. Name the one to pool with --score.")
        score = names[0]
    versions = [", ".join(file.ladders[score].versions) or "none recorded" for file in files.values()]
    _refuse_unless_alike(files, "versions of the AI", versions, "Each unit should run on one and the same version.")
    kinds = ["synthetic" if file.synthetic else "real" for file in files.values()]
    _refuse_unless_alike(files, "kinds of data", kinds, "Made-up counts must not steer a real unit.")
    stated = [
        file.margins.model_dump(exclude={"tpr", "fpr"})
        | file.worthwhile.model_dump(include={"cancers", "reads"})
        | {"level": file.level}
        for file in files.values()
    ]
    for key in stated[0]:
        remedy = "Agree on one set of margins, and have the unit run again."
        _refuse_unless_alike(files, f"margins or levels (`{key}`)", [settings[key] for settings in stated], remedy)
    return Service([Unit(file, score) for file in files.values()])


def read_service(paths: Sequence[str | Path], score: str | None = None) -> Service:
    if not 0 < len(paths) <= MOST_UNITS:
        raise InputError(f"Give from 1 to {MOST_UNITS:,} files of counts, not {len(paths):,}.")
    return service_of([(str(path), UnitCounts.read(path)) for path in paths], score)
