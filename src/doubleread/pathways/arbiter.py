"""The tables of verdicts, and of how much a pathway's result owes to the imputed arbiter."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from doubleread.config.settings import ArbiterRates
from doubleread.config.vocabulary import CLASSES, OUTCOMES
from doubleread.pathways.engine import Course, Replay
from doubleread.pathways.imputation import MODELLED, Imputer, arbiter_label
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import ACCURACY, FOUND, GAINED, LOST, METRICS
from doubleread.pathways.routes import ARBITRATIONS, EXTRA_IMPUTED, EXTRA_READS, IMPUTED
from doubleread.pathways.verdicts import Rules, arbiters_shown, arbiters_that_apply, overall_verdict, stand_ins
from doubleread.results.tables import Row, Tables, metric_table, table_of

ENRICHED = "no verdict: an enriched sample"
_EXTREMES: dict[str, Imputer] = {
    "best_case": ArbiterRates(cancer=1, no_cancer=0),
    "worst_case": ArbiterRates(cancer=0, no_cancer=1),
}
_SHOWN = (*ACCURACY, FOUND, GAINED, LOST, METRICS["found_sensitivity"])


def _changes(verdict_at: Callable[[float], str]) -> Iterator[tuple[float, str, str]]:
    """Where a verdict changes between rates 0 and 1, with the verdicts on either side. Each holds on one stretch."""

    def within(low: float, below: str, high: float, above: str) -> Iterator[tuple[float, str, str]]:
        middle = (low + high) / 2
        if below != above and high - low < 1e-4:
            yield middle, below, above
        elif below != above:
            between = verdict_at(middle)
            yield from within(low, below, middle, between)
            yield from within(middle, between, high, above)

    for (low, below), (high, above) in pairwise((rate, verdict_at(rate)) for rate in (0.0, 0.5, 1.0)):
        yield from within(low, below, high, above)


def _against_current(replay: Replay, course: Course) -> Comparison:
    return Comparison(course, replay.current, replay.level)


def _tipping_rows(replay: Replay, name: str, side: int, rules: Rules) -> list[tuple]:
    """Vary the imputed arbiter's recall rate in one of the `CLASSES`, with the other as the pathway's own has it."""
    own, kinds = replay.course(name), replay.cells.kinds.cancer ^ bool(side)
    if not (imputed := own.effects[0, IMPUTED] @ kinds):
        return []

    held, judge = rules.standings(_against_current(replay, own)), (rules.on_cancers, rules.on_others)[side]

    def verdict_at(rate: float) -> str:
        varied = judge(_against_current(replay, replay.fixing(name, kinds, rate)))
        return held._replace(**{held._fields[side]: varied}).verdict

    measure = (FOUND, METRICS["fp"])[side]
    now, at_0, at_1 = (
        measure(course.totals)[0] for course in (replay.current, *(replay.fixing(name, kinds, p) for p in (0, 1)))
    )
    break_even = (now - at_0) / (at_1 - at_0) if at_0 <= now <= at_1 > at_0 else np.nan
    changes = list(_changes(verdict_at)) or [(np.nan, verdict_at(0), verdict_at(1))]
    return [(name, CLASSES[side], own.imputed_recalls[1] @ kinds / imputed, break_even, *each) for each in changes]


def _imputed_shares(course: Course) -> dict[str, float]:
    effect, episodes = course.effects[0].sum(axis=1), course.cells.size[0].sum()
    imputed, arbitrations, extra_reads, imputed_extra = effect[[IMPUTED, ARBITRATIONS, EXTRA_READS, EXTRA_IMPUTED]]
    shares = {
        "imputed_share": imputed / episodes,
        "imputed_share_of_arbitrations": (imputed - imputed_extra) / arbitrations if arbitrations else np.nan,
    }
    if extra_reads:
        shares |= {
            "extra_read_share": extra_reads / episodes,
            "imputed_share_of_extra_reads": imputed_extra / extra_reads,
        }
    return shares


def _under_each_arbiter(replay: Replay, name: str, rules: Rules) -> tuple[list[Row], list[Row], Row]:
    """One pathway's rows of `arbiter` and of `arbiter_verdicts`, and its row of `verdicts`."""
    plan, own = replay.plans[name], replay.course(name)
    applying = arbiters_that_apply(plan)
    shares = _imputed_shares(own)
    arbiters = arbiters_shown(plan) | _EXTREMES
    courses = {label: replay.course(name, arbiter) for label, arbiter in arbiters.items()}
    # Where nothing is imputed the courses are one and the same, and are compared once.
    comparisons = {course: _against_current(replay, course) for course in courses.values()}
    rows, judged, standings = [], [], {}
    for label, course in courses.items():
        rows += comparisons[course].rows(f"{name}/{label}", _SHOWN)
        rows += [{"name": f"{name}/{label}", "metric": metric, "value": share} for metric, share in shares.items()]
        standings[label] = each = rules.standings(comparisons[course])
        judged.append({"name": name, "arbiter": label, "counts": label in applying, "verdict": each.verdict})
        judged[-1] |= each._asdict()

    overall = {
        "name": name,
        "verdict": overall_verdict(plan.arbiter, [standings[label] for label in applying]),
        "imputed_share": shares["imputed_share"],
        "arbiter": arbiter_label(plan.arbiter),
        "found_share": plan.found_share,
        "cautious_share": rules.cautious(own),
    } | {metric.name: metric(own.totals)[0] for metric in (LOST, GAINED)}
    # With no recorded arbitration in a class, the simple arbiters fall back on one, and only the extremes give a range.
    no_record = np.isnan(replay.recorded.rates("pooled")[0])
    for metric in (*ACCURACY, FOUND):
        unknown = no_record[metric.among[0].kinds(replay.cells.kinds)].all()
        values = [metric(courses[label].totals)[0] for label in (courses if unknown else applying)]
        now = metric(replay.current.totals)[0]
        overall |= {f"{metric.name}_min": min(values) - now, f"{metric.name}_max": max(values) - now}
    return rows, judged, overall


def arbiter_tables(replay: Replay, obstacles: Mapping[str, str], rules: Rules, enriched: bool) -> Tables:
    """`arbiter`, `arbiter_verdicts`, `verdicts` and `tipping`. `obstacles` says of each pathway why it has no plan.

    An `enriched` sample gets the figures, and no verdict.
    """
    rows, judged, overall, tipping = [], [], [], []
    spared = rules.specificity_margin(METRICS["specificity"](replay.current.totals)[0])
    margins = {"sensitivity_margin": rules.margins.sensitivity, "specificity_margin": spared}
    no_verdict = {"verdict": ENRICHED} if enriched else {}
    for name, obstacle in obstacles.items():
        summary: Row = {"name": name, "verdict": obstacle}
        if not obstacle:
            own_rows, own_judged, summary = _under_each_arbiter(replay, name, rules)
            rows += own_rows
            judged += [
                row | no_verdict | dict.fromkeys(("sensitivity", "specificity") * enriched) for row in own_judged
            ]
            summary |= no_verdict
            tipping += [row for side in (0, 1) if not enriched for row in _tipping_rows(replay, name, side, rules)]
        overall.append(summary | margins | {"confidence": replay.level})
    return {
        "arbiter": metric_table(rows),
        "arbiter_verdicts": table_of("arbiter_verdicts", judged),
        "verdicts": table_of("verdicts", overall),
        "tipping": table_of("tipping", tipping),
    }


def _classes(cancer: np.ndarray) -> str:
    return " and ".join("cancers" if each else "non-cancers" for each in sorted(set(cancer))[::-1])


def extra_read_notes(replay: Replay, name: str) -> Iterator[str]:
    """Say how many of a pathway's extra reads are imputed, and where too few are recorded to go by."""
    own, recorded = replay.course(name), replay.recorded.extra
    shares, imputed = _imputed_shares(own), own.effects[0, EXTRA_IMPUTED] > 0
    if "extra_read_share" not in shares or not recorded:
        return
    how_many = f"It gives {shares['extra_read_share']:.1%} of the episodes an extra read"
    if not imputed.any():
        yield f"{how_many}, and every one of those is recorded."
        return
    yield f"{how_many}. Of those, {shares['imputed_share_of_extra_reads']:.1%} were not recorded, and are imputed."
    if replay.plans[name].arbiter in MODELLED:
        unfitted, few = np.isnan(own.imputation.rates[0]), recorded.seen[0] @ recorded.alike("pooled") == 0
        if classes := _classes(recorded.kinds.cancer[imputed & unfitted]):
            yield (
                f"Too few extra reads of {classes} are recorded to model them. There an imputed one clears, and the "
                "verdict must hold from an extra reader who never recalls to one who always does."
            )
        if classes := _classes(recorded.kinds.cancer[imputed & few & ~unfitted]):
            yield f"No extra read of {classes} is recorded, so there the extra reader is modelled on the arbiter."


def arbiter_notes(replay: Replay, name: str) -> Iterator[str]:
    """Say where an arbiter setting has no meaning, or no data behind it, and what was done instead."""
    plan, recorded, effect = replay.plans[name], replay.recorded, replay.course(name).effects[0]
    imputed = effect[IMPUTED] - effect[EXTRA_IMPUTED] > 1e-9
    if plan.arbiter in MODELLED:
        unfitted = recorded.kinds.cancer[imputed & np.isnan(replay.course(name).imputation.rates[0])]
        if classes := _classes(unfitted):
            yield (
                f"Too few arbitrations of {classes} are recorded to model the arbiter. There the other reader stands "
                "in, and the verdict must hold from an arbiter who never recalls to one who always does."
            )
        return
    if plan.arbiter == "other_reader" and not all(stand_ins(plan)):
        yield (
            "A safety net or extra read replaces nobody, so `other_reader` has no meaning there: it falls back on "
            "`never_recall`, which can show no gain. The arbiter table has the range up to `pooled`."
        )
    no_class = imputed & np.isnan(recorded.rates("pooled")[0])
    no_outcome = imputed & (recorded.seen[0] @ recorded.alike("by_outcome") == 0) & ~no_class
    for missing, instead in (
        (no_outcome, "`by_outcome` falls back on `pooled`"),
        (no_class, "`by_outcome` and `pooled` fall back on `other_reader`"),
    ):
        if outcomes := ", ".join(OUTCOMES[each] for each in np.unique(recorded.kinds.outcome[missing])):
            yield f"No arbitration is recorded for {outcomes}: there {instead}."
