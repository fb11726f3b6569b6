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
from doubleread.pairing.strategies import REFERENCE, Rota, Schedule, paper_schedules
from doubleread.readers.equations import disagreement
from doubleread.readers.model import Posterior
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import Row, Tables, metric_table, notes_table, table_of
from doubleread.stats.intervals import percentile_interval
from doubleread.stats.streams import stream
from doubleread.stats.summaries import mean_and_spread
from doubleread.stats.verdicts import standing, verdict

PER = 100_000
_FLAGS = (
    "TPR and FPR count flags by either reader, before arbitration. They are not final recalls. Intervals include the "
    "uncertainty in the readers."
)
_FINAL = (
    "The final recalls are a projection. It assumes that a single or a double flag is recalled as often as it is "
    "today, whichever pair raised it. Pairing alike turns single flags into double ones, so fewer flags can still "
    "mean more final recalls."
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
    """Each pool's readers on each day. One who has a pool to themselves has nobody to be compared with."""
    labels = np.array(["" if across_sites else fitted.pools.get(name, "") for name in fitted.posterior.readers])
    pools = [pool for label in np.unique(labels) if len(pool := np.flatnonzero(labels == label)) > 1]
    if not pools:
        raise InputError(f"{fitted.cohort}: no two readers have the same main site. Set pairing.across_sites to true.")
    return Rota.draw(pools, days, per_day, rng)


def plan_pairs(posterior: Posterior, rota: Rota, goal: str, tpr_weight: float | None = None) -> Plans:
    optimiser = Optimiser(rota, posterior.mean_either)
    weight = optimiser.tpr_weight_for(goal) if tpr_weight is None else tpr_weight
    schedules = paper_schedules(rota, posterior.rates.mean(axis=0)) | {"optimal": optimiser.schedule(weight)}
    return Plans(schedules, optimiser, weight)


def judge(posterior: Posterior, schedules: dict[str, Schedule]) -> dict[str, np.ndarray]:
    """Each schedule's TPR and FPR in each draw, and their spread over its pairs: (rates and spread, draws, 2)."""
    draws = map(posterior.either, range(len(posterior)))
    judged = np.array([[schedule.rates_and_spread(either) for schedule in schedules.values()] for either in draws])
    return dict(zip(schedules, np.moveaxis(judged, 0, 2), strict=True))


def _final_chances(counts: list | None, draws: int, rng: np.random.Generator) -> np.ndarray | None:
    """The chance of a final recall after no, one and two flags, (draws, 2 classes, 3), with its own uncertainty."""
    if counts is None:
        return None
    recalled, episodes = np.moveaxis(np.array(counts), -1, 0)
    chances = rng.beta(recalled + 0.5, episodes - recalled + 0.5, (draws, 2, 3))
    # Never a recall without a flag is a rule of the programme, not an estimate.
    chances[:, recalled[:, 0] == 0, 0] = 0
    return chances


def _measures(
    flagged: np.ndarray, spread: np.ndarray, arbitrated: np.ndarray, recalled: np.ndarray | None, prevalence: float
) -> dict[str, np.ndarray]:
    """Every metric of one strategy, (draws,) each, from shares of the cancers and of the rest, (draws, 2)."""
    mix = PER * np.array([prevalence, 1 - prevalence])
    measures = {
        "tpr": flagged[:, 0],
        "fpr": flagged[:, 1],
        "cancers_per_100k": flagged[:, 0] * mix[0],
        "false_flags_per_100k": flagged[:, 1] * mix[1],
        "arbitrations_per_100k": arbitrated @ mix,
        "tpr_sd": spread[:, 0],
        "fpr_sd": spread[:, 1],
    }
    if recalled is not None:
        measures["final_cancers_per_100k"], measures["final_false_recalls_per_100k"] = (recalled * mix).T
    return measures


def summarise(name: str, metric: str, draws: np.ndarray, reference: np.ndarray | None, level: float) -> Row:
    low, high = percentile_interval(draws, level)
    row = {"name": name, "metric": metric, "value": draws.mean(), "low": low, "high": high}
    if reference is not None:
        # Rounding keeps a difference that is exactly nothing, as between the two ways to seat one pair, at zero.
        change = (draws - reference).round(12) + 0.0
        low, high = percentile_interval(change, level)
        row |= {"difference": change.mean(), "difference_low": low, "difference_high": high}
    return row


def verdict_table(advice: pd.DataFrame, tpr_margin: float, fpr_margin: float, level: float) -> pd.DataFrame:
    """Each strategy's standings and verdict, from the intervals of its differences from random pairing."""
    limits, rows = advice.set_index(["name", "metric"])[["difference_low", "difference_high"]], []
    for name in advice["name"][advice["name"] != REFERENCE].unique():
        (tpr_low, tpr_high), (fpr_low, fpr_high) = limits.loc[(name, "tpr")], limits.loc[(name, "fpr")]
        found, spared = standing(tpr_low, tpr_high, tpr_margin), standing(-fpr_high, -fpr_low, fpr_margin)
        # Where no day has more than two readers to pair, every strategy is the random one.
        decided = verdict(found, spared) if any((tpr_low, tpr_high, fpr_low, fpr_high)) else "no choice of pairs"
        rows.append((name, found, spared, decided, tpr_margin, fpr_margin, level))
    return table_of("pairing_verdicts", rows)


def _frontier(plans: Plans) -> pd.DataFrame:
    optimiser, rows = plans.optimiser, []
    random = plans.schedules[REFERENCE].rates(optimiser.either)
    for weight in sorted({*TPR_WEIGHTS, plans.tpr_weight}):
        rates = optimiser.schedule(weight).rates(optimiser.either)
        rows.append((weight, weight == plans.tpr_weight, *rates, *(rates - random)))
    return table_of("pairing_frontier", rows)


def advice_table(fitted: FittedReaders, plans: Plans, level: float, rng: np.random.Generator) -> pd.DataFrame:
    posterior, measures = fitted.posterior, {}
    alone, alone_spread = mean_and_spread(posterior.rates, plans.optimiser.rota.on_duty(len(posterior.readers)))
    chances = _final_chances(fitted.final_recalls, len(posterior), rng)
    for name, (either, spread) in judge(posterior, plans.schedules).items():
        # Every schedule gives each reader the same share of the reads, so both seats have the rates of one `alone`.
        disagree = disagreement(either, alone, alone)
        arbitrated = either if fitted.arbitration == "any_recall" else disagree
        by_flags = np.stack([1 - either, disagree, either - disagree], axis=-1)  # (draws, 2 classes, 0 to 2 flags)
        recalled = None if chances is None else (by_flags * chances).sum(axis=-1)
        measures[name] = _measures(either, spread, arbitrated, recalled, fitted.prevalence)
    recalled = None if chances is None else alone
    measures["single"] = _measures(alone, alone_spread, np.zeros_like(alone), recalled, fitted.prevalence)
    return metric_table(
        summarise(name, metric, draws, None if name == REFERENCE else measures[REFERENCE][metric], level)
        for name, own in measures.items()
        for metric, draws in own.items()
    )


def advise(
    fitted: FittedReaders, settings: PairingSettings, inference: Inference, seed: int
) -> tuple[FittedReaders, Tables]:
    """The model with its lambda and verdicts, and every table of the stage `advice`."""
    rng = stream(seed, fitted.cohort, "advice")
    rota = draw_rota(fitted, settings.days, settings.readers_per_day, settings.across_sites, rng)
    plans = plan_pairs(fitted.posterior, rota, settings.goal, settings.tpr_weight)
    advice = advice_table(fitted, plans, inference.level, rng)
    notes = [("flags", _FLAGS), ("variation", _VARIATION), *[("final recalls", _FINAL)] * bool(fitted.final_recalls)]
    if fitted.pools:
        notes.append(("caution", _ACROSS if settings.across_sites else _WITHIN))
    verdicts = verdict_table(advice, inference.margins.tpr, inference.margins.fpr, inference.level)
    by_strategy = dict(verdicts[["name", "verdict"]].to_numpy())
    stored = replace(fitted, tpr_weight=plans.tpr_weight, verdicts=by_strategy, level=inference.level)
    return stored, {
        "pairing_advice": advice,
        "pairing_verdicts": verdicts,
        "pairing_frontier": _frontier(plans),
        "advice_notes": notes_table([*notes, *(("caution", caution) for caution in fitted.cautions)]),
    }
