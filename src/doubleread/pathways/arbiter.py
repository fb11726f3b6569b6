"""How much of a pathway's result is owed to the imputed arbiter, and the verdict that survives every one."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from doubleread.config.settings import Arbiter, ArbiterRates, Inference
from doubleread.config.vocabulary import CLASSES, OUTCOMES
from doubleread.pathways.engine import CURRENT, Replay
from doubleread.pathways.imputation import Imputation, arbiter_label, imputed_recalls
from doubleread.pathways.inference import MEASURES, accuracy_change, metric_rows, outcomes_of
from doubleread.pathways.routes import ARBITRATIONS, IMPUTED, REPLACEMENT
from doubleread.pathways.tuning import Tuned
from doubleread.results.tables import Row, Tables, metric_table
from doubleread.stats.verdicts import standing, verdict

DEPENDS = "depends on the arbiter"
_EXTREMES = {"best_case": ArbiterRates(cancer=1, no_cancer=0), "worst_case": ArbiterRates(cancer=0, no_cancer=1)}
_VERDICT_COLUMNS = ["name", "verdict", "imputed_share"]
_VERDICT_COLUMNS += [f"{measure}_{part}" for measure in MEASURES for part in ("min", "max", "margin")] + ["confidence"]
_TIPPING_COLUMNS = [
    "name",
    "class",
    "assumed_rate",
    "break_even_rate",
    "tipping_rate",
    "verdict_below",
    "verdict_above",
]


def _replaces_nobody(routes: tuple[str, ...]) -> bool:
    return "safety_net" in routes and not set(routes) & set(REPLACEMENT)


def arbiters_that_apply(routes: tuple[str, ...], own: Arbiter) -> dict[str, Arbiter]:
    """The arbiters that a verdict must hold under. A safety net replaces nobody, so no other reader can stand in."""
    lowest: Arbiter = "never_recall" if _replaces_nobody(routes) else "other_reader"
    arbiters: list[Arbiter] = [lowest, "by_outcome", "pooled", lowest if own == "other_reader" else own]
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


def _tipping_rows(replay: Replay, name: str, measure: str, inference: Inference) -> list[Row]:
    """Vary the imputed arbiter's recall rate in one class, with the other class as the pathway's own arbiter has it."""
    own, outcomes = replay.imputation(name, inference.level), outcomes_of(replay, MEASURES[measure])
    imputed = replay.effects[name][0, IMPUTED] @ outcomes
    if not imputed:
        return []

    def standing_on(what: str, imputation: Imputation) -> str:
        _, low, high = accuracy_change(replay, name, what, imputation, inference.level)
        return standing(low, high, getattr(inference.margins, what))

    held = standing_on("specificity" if measure == "sensitivity" else "sensitivity", own)

    def verdict_at(rate: float) -> str:
        return verdict(held, standing_on(measure, own.fixing(outcomes, rate)))

    without = replay.recalls(name, np.zeros_like(own.rates)) - replay.recalls(CURRENT, own.rates)
    break_even = -without[0] @ outcomes / imputed
    row = {
        "name": name,
        "class": CLASSES[MEASURES[measure]],
        "assumed_rate": imputed_recalls(replay.effects[name][0], own.rates[0]) @ outcomes / imputed,
        "break_even_rate": break_even + 0.0 if 0 <= break_even <= 1 else np.nan,
    }
    changes = list(_changes(verdict_at)) or [(np.nan, verdict_at(0), verdict_at(1))]
    return [row | dict(zip(_TIPPING_COLUMNS[-3:], change, strict=True)) for change in changes]


def _under_each_arbiter(
    replay: Replay, name: str, tuned: Tuned, inference: Inference
) -> tuple[list[Row], list[Row], Row]:
    """One pathway's rows of `arbiter` and of `arbiter_verdicts`, and its row of `verdicts`."""
    applying = arbiters_that_apply(tuned.routes, tuned.pathway.arbiter)
    imputed, arbitrations = replay.effects[name][0, [IMPUTED, ARBITRATIONS]].sum(axis=1)
    shares = {
        "imputed_share": imputed / replay.size[0].sum(),
        "imputed_share_of_arbitrations": imputed / arbitrations if arbitrations else np.nan,
    }
    # With no recorded arbitration in a class, the arbiters all fall back on one, and only the extremes give a range.
    no_record = np.isnan(replay.rates(name, "pooled")[0])
    unknown = {measure: no_record[outcomes_of(replay, kind)].all() for measure, kind in MEASURES.items()}
    rows, judged, changes = [], [], []
    for label, arbiter in (applying | _EXTREMES).items():
        accuracy = metric_rows(replay, name, inference.level, arbiter=arbiter, only=tuple(MEASURES))
        extra = [{"metric": metric, "value": share} for metric, share in shares.items()]
        rows += [row | {"name": f"{name}/{label}"} for row in accuracy + extra]
        standings = {
            row["metric"]: standing(
                row["difference_low"], row["difference_high"], getattr(inference.margins, row["metric"])
            )
            for row in accuracy
        }
        counts = label in applying
        judged.append(
            {"name": name, "arbiter": label, "counts": counts, **standings, "verdict": verdict(*standings.values())}
        )
        changes.append([row["difference"] if counts or unknown[row["metric"]] else np.nan for row in accuracy])
    verdicts = {row["verdict"] for row in judged if row["counts"]}
    overall = {"name": name, "verdict": verdicts.pop() if len(verdicts) == 1 else DEPENDS, **shares}
    for measure, values in zip(MEASURES, np.transpose(changes), strict=True):
        overall |= {f"{measure}_min": np.nanmin(values), f"{measure}_max": np.nanmax(values)}
    return rows, judged, overall


def arbiter_tables(replay: Replay, tuned: dict[str, Tuned], inference: Inference) -> Tables:
    """The tables `arbiter`, `arbiter_verdicts`, `verdicts` and `tipping`, all at the pathways' own thresholds."""
    rows, judged, overall, tipping = [], [], [], []
    stated = {f"{measure}_margin": getattr(inference.margins, measure) for measure in MEASURES}
    for name, pathway in tuned.items():
        summary: Row = {"name": name, "verdict": pathway.obstacle}
        if not pathway.obstacle:
            own_rows, own_judged, summary = _under_each_arbiter(replay, name, pathway, inference)
            rows += own_rows
            judged += own_judged
            tipping += [row for measure in MEASURES for row in _tipping_rows(replay, name, measure, inference)]
        overall.append(summary | stated | {"confidence": inference.level})
    return {
        "arbiter": metric_table(rows),
        "arbiter_verdicts": pd.DataFrame(judged, columns=["name", "arbiter", "counts", *MEASURES, "verdict"]),
        "verdicts": pd.DataFrame(overall, columns=_VERDICT_COLUMNS),
        "tipping": pd.DataFrame(tipping, columns=_TIPPING_COLUMNS),
    }


def arbiter_notes(replay: Replay, name: str, tuned: Tuned) -> Iterator[str]:
    """Say where an arbiter setting has no meaning, or no data behind it, and what was done instead."""
    own, imputed = tuned.pathway.arbiter, replay.effects[name][0, IMPUTED] > 0
    if "safety_net" in tuned.routes and own == "other_reader":
        yield (
            "A safety net replaces nobody, so `other_reader` has no meaning there: it falls back on `never_recall`, "
            "which can show no gain. The arbiter table has the range up to `pooled`."
        )
    if own != "other_reader" and not {*REPLACEMENT, "safety_net"} & set(tuned.routes):
        yield f"No route of this pathway calls an unrecorded arbiter, so `{arbiter_label(own)}` changes nothing."
    no_class = imputed & np.isnan(replay.rates(name, "pooled")[0])
    no_outcome = imputed & (replay.recorded.seen[0] == 0) & ~no_class
    for missing, instead in (
        (no_outcome, "`by_outcome` falls back on `pooled`"),
        (no_class, "`by_outcome` and `pooled` fall back on `other_reader`"),
    ):
        if missing.any():
            yield f"No arbitration is recorded for {', '.join(np.array(OUTCOMES)[missing])}: there {instead}."
