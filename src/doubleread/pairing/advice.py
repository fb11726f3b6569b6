"""What a programme would gain by pairing on its readers' estimated rates.

Pairs are chosen on the posterior means, as a programme would choose them, and judged on the posterior's draws, which
stand for the truth that it cannot see. Choosing and judging on the same estimates would count their noise as gain.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from doubleread.config.settings import Inference, PairingSettings
from doubleread.errors import InputError
from doubleread.pairing.optimal import TPR_WEIGHTS, Optimiser
from doubleread.pairing.projection import CANCERS, FALSE_RECALLS, Measures, Projection
from doubleread.pairing.strategies import REFERENCE, Rota, Schedule, paper_schedules
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import Row, Tables, metric_table, notes_table, table_of
from doubleread.stats.intervals import percentile_interval
from doubleread.stats.streams import stream
from doubleread.stats.verdicts import standing, verdict

NO_CHOICE, NO_DECISIONS = "no choice of pairs", "no verdict: no final decisions"
_FLAGS = (
    "TPR and FPR count flags by either reader, before arbitration. They are not final recalls. Intervals include the "
    "uncertainty in the readers."
)
_FINAL = (
    "Verdicts rest on final recalls, which are projected from a model of today's arbitration. Pairing alike turns "
    "single flags into double ones, so fewer flags can mean more final recalls."
)
_ON_FLAGS = (
    "With no final decisions to model, optimal pairing goes by flags, and no strategy gets a verdict. Map "
    "final_recall, or the arbiter's decision."
)
_WITHIN = "The advice forms every pair within one site or group, which takes four readers to leave a choice."
_ACROSS = "As configured, the advice pairs across sites or groups, and so takes their cases to be equally hard."
_VARIATION = "tpr_sd and fpr_sd show how much a woman's chances depend on the pair who happens to read her mammogram."


@dataclass(frozen=True)
class Plans:
    """Each strategy's schedule on the simulated days, and the optimiser and the lambda behind `optimal`."""

    schedules: dict[str, Schedule]
    optimiser: Optimiser
    tpr_weight: float


def draw_rota(fitted: FittedReaders, days: int, per_day: int, across_sites: bool, rng: np.random.Generator) -> Rota:
    """Each pool's readers on each day, of those who still read. One with a pool to themselves is left out."""
    names, lapsed = fitted.posterior.readers, fitted.lapsed
    labels = np.array(["" if across_sites else fitted.pools.get(name, "") for name in names])
    reading = np.array([name not in lapsed for name in names])
    pools = [pool for label in np.unique(labels) if len(pool := np.flatnonzero((labels == label) & reading)) > 1]
    if not pools:
        raise InputError(f"{fitted.cohort}: no two readers have the same main site. Set pairing.across_sites to true.")
    return Rota.draw(pools, days, per_day, rng)


def plan_pairs(projection: Projection, rota: Rota, goal: str, tpr_weight: float | None = None) -> Plans:
    optimiser, rates = Optimiser(rota, projection.matched_on), projection.fitted.posterior.rates.mean(axis=0)
    if tpr_weight is None:
        # A cancer found is never given up to spare less than one false recall.
        at_par = projection.mix[0] / projection.mix[1] * projection.fitted.on_final
        tpr_weight = max(optimiser.tpr_weight_for(goal), float(at_par))
    return Plans(paper_schedules(rota, rates) | {"optimal": optimiser.schedule(tpr_weight)}, optimiser, tpr_weight)


def summarise(name: str, metric: str, draws: np.ndarray, reference: np.ndarray | None, level: float) -> Row:
    low, high = percentile_interval(draws, level)
    row = {"name": name, "metric": metric, "value": draws.mean(), "low": low, "high": high}
    if reference is not None:
        # Rounding keeps a difference that is exactly nothing, as between the two ways to seat one pair, at zero.
        change = (draws - reference).round(12 - int(np.log10(1 + np.abs(reference).max()))) + 0.0
        low, high = percentile_interval(change, level)
        row |= {"difference": change.mean(), "difference_low": low, "difference_high": high}
    return row


def verdict_table(advice: pd.DataFrame, margins: np.ndarray, mix: np.ndarray, level: float) -> pd.DataFrame:
    """Each strategy's standings on flags and on final recalls, and its verdict, which rests on the latter.

    `margins` are shares of the cancers and of the other episodes, and `mix` the numbers of those among 100,000.
    """
    limits, rows = advice.set_index(["name", "metric"])[["difference_low", "difference_high"]], []

    def standings(name: str, found: str, spared: str, allowed: np.ndarray) -> tuple[str, str]:
        low, high = limits.loc[(name, spared)]
        return standing(*limits.loc[(name, found)], allowed[0]), standing(-high, -low, allowed[1])  # type: ignore[call-arg]

    for name in advice["name"][advice["name"] != REFERENCE].unique():
        final = standings(name, CANCERS, FALSE_RECALLS, margins * mix) if (name, CANCERS) in limits.index else None
        # Where no day has more than two readers to pair, every strategy is the random one.
        differs = limits.loc[[(name, "tpr"), (name, "fpr")]].any(axis=None)
        decided = (verdict(*final) if final else NO_DECISIONS) if differs else NO_CHOICE
        rows.append((name, *standings(name, "tpr", "fpr", margins), decided, *margins, level, *(final or (None, None))))
    return table_of("pairing_verdicts", rows)


def _frontier(projection: Projection, plans: Plans) -> pd.DataFrame:
    either, final, random, rows = (
        projection.fitted.posterior.mean_either,
        projection.final,
        plans.schedules[REFERENCE],
        [],
    )
    for weight in sorted({*TPR_WEIGHTS, plans.tpr_weight}):
        own = plans.optimiser.schedule(weight)
        flags = *own.rates(either), *(own.rates(either) - random.rates(either))
        recalls = [np.nan] * 2 if final is None else projection.mix * (own.rates(final) - random.rates(final))
        rows.append((weight, weight == plans.tpr_weight, *flags, *recalls))
    return table_of("pairing_frontier", rows)


def assess(
    fitted: FittedReaders, settings: PairingSettings, inference: Inference, seed: int
) -> tuple[FittedReaders, Tables, dict[str, Measures]]:
    """The model with its lambda and verdicts, the tables of what each strategy would do, and the draws behind them."""
    on_final = settings.goal == "fewest_recalls" and fitted.decisions is not None
    fitted = replace(fitted, on_final=on_final, within_pools=bool(fitted.pools) and not settings.across_sites)
    rng, projection = stream(seed, fitted.cohort, "advice"), Projection(fitted)
    rota = draw_rota(fitted, settings.days, settings.readers_per_day, settings.across_sites, rng)
    plans = plan_pairs(projection, rota, settings.goal, settings.tpr_weight)
    measures = projection.judge(plans.schedules)
    measures["single"] = projection.single_reading(plans.schedules[REFERENCE].loads(len(fitted.posterior.readers)))
    advice = metric_table(
        summarise(name, metric, draws, None if name == REFERENCE else measures[REFERENCE][metric], inference.level)
        for name, own in measures.items()
        for metric, draws in own.items()
    )
    notes = [("flags", _FLAGS), ("variation", _VARIATION), ("final recalls", _FINAL if fitted.decisions else _ON_FLAGS)]
    if fitted.pools:
        notes.append(("caution", _ACROSS if settings.across_sites else _WITHIN))
    notes += [*(("caution", each) for each in fitted.cautions), *(("assumption", each) for each in fitted.assumptions)]
    margins = np.array([inference.margins.tpr, inference.margins.fpr])
    verdicts = verdict_table(advice, margins, projection.mix, inference.level)
    by_strategy = dict(verdicts[["name", "verdict"]].to_numpy())
    tables = {"pairing_advice": advice, "pairing_verdicts": verdicts, "pairing_frontier": _frontier(projection, plans)}
    stored = replace(fitted, tpr_weight=plans.tpr_weight, verdicts=by_strategy, level=inference.level)
    return stored, tables | {"advice_notes": notes_table(notes)}, measures
