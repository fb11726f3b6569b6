"""How much of a pathway's result is owed to the imputed arbiter, and the verdict that survives every one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from doubleread.config.settings import Arbiter, ArbiterRates, Margins
from doubleread.config.vocabulary import CLASSES, OUTCOMES
from doubleread.pathways.engine import Course, Plan, Replay
from doubleread.pathways.imputation import arbiter_label
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import ACCURACY, Metric
from doubleread.pathways.routes import ARBITRATIONS, IMPUTED
from doubleread.results.tables import Row, Tables, metric_table, table_of
from doubleread.stats.verdicts import standing, verdict

DEPENDS = "depends on the arbiter"
_EXTREMES = {"best_case": ArbiterRates(cancer=1, no_cancer=0), "worst_case": ArbiterRates(cancer=0, no_cancer=1)}


def _stand_ins(plan: Plan) -> list[bool]:
    """For each route that imputes an arbiter, whether it replaces a reader who can stand in."""
    return [route.replaces == "a reader" for route in plan.routes if route.imputes]


def arbiters_that_apply(plan: Plan) -> dict[str, Arbiter]:
    """The arbiters that a verdict must hold under. Where nobody is replaced, no other reader can stand in."""
    lowest: Arbiter = "never_recall" if _stand_ins(plan) and not any(_stand_ins(plan)) else "other_reader"
    own = lowest if plan.arbiter == "other_reader" else plan.arbiter
    arbiters: list[Arbiter] = [lowest, "by_outcome", "pooled", own]
    return {arbiter_label(arbiter): arbiter for arbiter in arbiters}


def _changes(verdict_at: Callable[[float], str]) -> Iterator[tuple[float, str, str]]:
    """Where a verdict changes between rates 0 and 1, with the verdicts on either side. Each holds on one stretch."""

    def within(low: float, below: str, high: float, above: str) -> Iterator[tuple[float, str, str]]:
        middle = (low + high) / 2
        if below != above and high - low < 1e-5:
            yield middle, below, above
        elif below != above:
            between = verdict_at(middle)
            yield from within(low, below, middle, between)
            yield from within(middle, between, high, above)

    for (low, below), (high, above) in pairwise((rate, verdict_at(rate)) for rate in (0.0, 0.5, 1.0)):
        yield from within(low, below, high, above)


def _standing(replay: Replay, course: Course, measure: Metric, margins: Margins) -> str:
    _, low, high = Comparison(course, replay.current, replay.level).change(measure)
    return standing(low, high, getattr(margins, measure.name))


def _tipping_rows(replay: Replay, name: str, side: int, margins: Margins) -> list[tuple]:
    """Vary the imputed arbiter's recall rate in one of the `CLASSES`, with the other as the pathway's own has it."""
    own, measure = replay.course(name), ACCURACY[side]
    kinds = measure.among[0].kinds(replay.cells.kinds)
    if not (imputed := own.effects[0, IMPUTED] @ kinds):
        return []
    held = _standing(replay, own, ACCURACY[1 - side], margins)

    def at(rate: float) -> Course:
        return replace(own, imputation=own.imputation.fixing(kinds, rate))

    def verdict_at(rate: float) -> str:
        return verdict(held, _standing(replay, at(rate), measure, margins))

    assumed = own.imputed_recalls[1] @ kinds / imputed
    break_even = (replay.current.recalls[0] - at(0).recalls[0]) @ kinds / imputed
    changes = list(_changes(verdict_at)) or [(np.nan, verdict_at(0), verdict_at(1))]
    return [(name, CLASSES[side], assumed, break_even if 0 <= break_even <= 1 else np.nan, *each) for each in changes]


def _under_each_arbiter(replay: Replay, name: str, margins: Margins) -> tuple[list[Row], list[Row], Row]:
    """One pathway's rows of `arbiter` and of `arbiter_verdicts`, and its row of `verdicts`."""
    applying = arbiters_that_apply(replay.plans[name])
    imputed, arbitrations = replay.effects[name][0, [IMPUTED, ARBITRATIONS]].sum(axis=1)
    shares = {
        "imputed_share": imputed / replay.cells.size[0].sum(),
        "imputed_share_of_arbitrations": imputed / arbitrations if arbitrations else np.nan,
    }
    # With no recorded arbitration in a class, the arbiters all fall back on one, and only the extremes give a range.
    no_record = np.isnan(replay.arbiters.rates("pooled")[0])
    unknown = {each.name: no_record[each.among[0].kinds(replay.cells.kinds)].all() for each in ACCURACY}
    rows, judged, changes = [], [], []
    for label, arbiter in (applying | _EXTREMES).items():
        full_name, counts = f"{name}/{label}", label in applying
        accuracy = Comparison(replay.course(name, arbiter), replay.current, replay.level).rows(full_name, ACCURACY)
        rows += accuracy + [{"name": full_name, "metric": metric, "value": share} for metric, share in shares.items()]
        standings = {
            row["metric"]: standing(row["difference_low"], row["difference_high"], getattr(margins, row["metric"]))
            for row in accuracy
        }
        judged.append(standings | {"name": name, "arbiter": label, "counts": counts})
        judged[-1]["verdict"] = verdict(*standings.values())
        changes.append([row["difference"] if counts or unknown[row["metric"]] else np.nan for row in accuracy])
    verdicts = {row["verdict"] for row in judged if row["counts"]}
    overall = {"name": name, "verdict": verdicts.pop() if len(verdicts) == 1 else DEPENDS, **shares}
    for measure, values in zip(ACCURACY, np.transpose(changes), strict=True):
        overall |= {f"{measure.name}_min": np.nanmin(values), f"{measure.name}_max": np.nanmax(values)}
    return rows, judged, overall


def arbiter_tables(replay: Replay, obstacles: Mapping[str, str], margins: Margins) -> Tables:
    """`arbiter`, `arbiter_verdicts`, `verdicts` and `tipping`. `obstacles` says of each pathway why it has no plan."""
    rows, judged, overall, tipping = [], [], [], []
    stated = {f"{each.name}_margin": getattr(margins, each.name) for each in ACCURACY} | {"confidence": replay.level}
    for name, obstacle in obstacles.items():
        summary: Row = {"name": name, "verdict": obstacle}
        if not obstacle:
            own_rows, own_judged, summary = _under_each_arbiter(replay, name, margins)
            rows += own_rows
            judged += own_judged
            tipping += [row for side in (0, 1) for row in _tipping_rows(replay, name, side, margins)]
        overall.append(summary | stated)
    return {
        "arbiter": metric_table(rows),
        "arbiter_verdicts": table_of("arbiter_verdicts", judged),
        "verdicts": table_of("verdicts", overall),
        "tipping": table_of("tipping", tipping),
    }


def arbiter_notes(replay: Replay, name: str) -> Iterator[str]:
    """Say where an arbiter setting has no meaning, or no data behind it, and what was done instead."""
    plan, recorded, imputed = replay.plans[name], replay.arbiters, replay.effects[name][0, IMPUTED] > 0
    label = arbiter_label(plan.arbiter)
    if plan.arbiter == "other_reader" and not all(_stand_ins(plan)):
        yield (
            "A safety net replaces nobody, so `other_reader` has no meaning there: it falls back on `never_recall`, "
            "which can show no gain. The arbiter table has the range up to `pooled`."
        )
    if plan.arbiter != "other_reader" and not _stand_ins(plan):
        yield f"No route of this pathway calls an unrecorded arbiter, so `{label}` changes nothing."
    no_class = imputed & np.isnan(recorded.rates("pooled")[0])
    no_outcome = imputed & (recorded.seen[0] @ recorded.alike("by_outcome") == 0) & ~no_class
    for missing, instead in (
        (no_outcome, "`by_outcome` falls back on `pooled`"),
        (no_class, "`by_outcome` and `pooled` fall back on `other_reader`"),
    ):
        if outcomes := ", ".join(OUTCOMES[each] for each in np.unique(recorded.kinds.outcome[missing])):
            yield f"No arbitration is recorded for {outcomes}: there {instead}."
