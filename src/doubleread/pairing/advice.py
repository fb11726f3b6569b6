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
from doubleread.readers.model import Posterior
from doubleread.readers.model_file import FittedReaders
from doubleread.results.tables import Row, Tables, metric_table, notes_table
from doubleread.stats.intervals import percentile_interval
from doubleread.stats.streams import stream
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


def _pools(fitted: FittedReaders, settings: PairingSettings) -> list[np.ndarray]:
    """The readers of each pool. One who has a pool to themselves has nobody to be compared with."""
    labels = np.array([fitted.pools.get(name, "") for name in fitted.posterior.readers])
    if settings.across_sites:
        return [np.arange(len(labels))]
    pools = [pool for label in np.unique(labels) if len(pool := np.flatnonzero(labels == label)) > 1]
    if not pools:
        raise InputError(f"{fitted.cohort}: no two readers have the same main site. Set pairing.across_sites to true.")
    return pools


def plan_pairs(fitted: FittedReaders, settings: PairingSettings, rng: np.random.Generator) -> Plans:
    posterior = fitted.posterior
    rota = Rota.draw(_pools(fitted, settings), settings.days, settings.readers_per_day, rng)
    optimiser = Optimiser(rota, posterior.mean_either)
    weight = optimiser.tpr_weight_for(settings.goal) if settings.tpr_weight is None else settings.tpr_weight
    schedules = paper_schedules(rota, posterior.rates.mean(axis=0)) | {"optimal": optimiser.schedule(weight)}
    return Plans(schedules, optimiser, weight)


def judge(posterior: Posterior, schedules: dict[str, Schedule]) -> dict[str, np.ndarray]:
    """Each schedule's TPR and FPR, and their spread over its pairs, in each draw: (draws, 2 for rate and spread, 2)."""
    draws: dict[str, list] = {name: [] for name in schedules}
    for draw in range(len(posterior)):
        either = posterior.either(draw)
        for name, schedule in schedules.items():
            draws[name].append(schedule.rates_and_spread(either))
    return {name: np.array(values) for name, values in draws.items()}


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
    fitted: FittedReaders, judged: np.ndarray, alone: np.ndarray, final: np.ndarray | None, paired: bool
) -> dict[str, np.ndarray]:
    """Every metric of one strategy, (draws,) each. `alone` is the mean rate of single readers, (draws, 2)."""
    either, spread = judged[:, 0], judged[:, 1]
    mix = PER * np.array([fitted.prevalence, 1 - fitted.prevalence])
    disagree = 2 * (either - alone)
    arbitrated = either if fitted.arbitration == "any_recall" else disagree
    measures = {
        "tpr": either[:, 0],
        "fpr": either[:, 1],
        "cancers_per_100k": either[:, 0] * mix[0],
        "false_flags_per_100k": either[:, 1] * mix[1],
        "arbitrations_per_100k": arbitrated @ mix * paired,
        "tpr_sd": spread[:, 0],
        "fpr_sd": spread[:, 1],
    }
    if final is not None:
        flags = np.stack([1 - either, disagree, either - disagree], axis=-1)
        recalled = ((flags * final).sum(axis=-1) if paired else either) * mix
        measures |= {"final_cancers_per_100k": recalled[:, 0], "final_false_recalls_per_100k": recalled[:, 1]}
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


def verdict_table(advice: pd.DataFrame, inference: Inference) -> pd.DataFrame:
    limits, margins, rows = advice.set_index(["name", "metric"]), inference.margins, []
    for name in advice["name"].unique():
        if name != REFERENCE:
            tpr, fpr = (limits.loc[name, metric] for metric in ("tpr", "fpr"))
            found = standing(tpr["difference_low"], tpr["difference_high"], margins.tpr)
            spared = standing(-fpr["difference_high"], -fpr["difference_low"], margins.fpr)
            # Where no day has more than two readers to pair, every strategy is the random one.
            forced = not limits.loc[name].loc[["tpr", "fpr"], ["difference_low", "difference_high"]].any(axis=None)
            rows.append(
                (
                    name,
                    found,
                    spared,
                    "no choice of pairs" if forced else verdict(found, spared),
                    margins.tpr,
                    margins.fpr,
                    inference.level,
                )
            )
    return pd.DataFrame(rows, columns=["name", "tpr", "fpr", "verdict", "tpr_margin", "fpr_margin", "confidence"])


def _frontier(plans: Plans) -> pd.DataFrame:
    either = plans.optimiser.either
    random = plans.schedules[REFERENCE].rates(either)
    rates = {
        weight: plans.optimiser.schedule(weight).rates(either) for weight in sorted({*TPR_WEIGHTS, plans.tpr_weight})
    }
    rows = [(weight, weight == plans.tpr_weight, *each, *(each - random)) for weight, each in rates.items()]
    return pd.DataFrame(rows, columns=["tpr_weight", "chosen", "tpr", "fpr", "tpr_difference", "fpr_difference"])


def advice_table(fitted: FittedReaders, plans: Plans, level: float, rng: np.random.Generator) -> pd.DataFrame:
    posterior = fitted.posterior
    on_duty = plans.optimiser.rota.on_duty(len(posterior.readers))
    alone = posterior.rates @ on_duty
    judged = judge(posterior, plans.schedules)
    judged["single"] = np.stack([alone, np.sqrt((posterior.rates - alone[..., None]) ** 2 @ on_duty)], axis=1)
    final = _final_chances(fitted.final_recalls, len(posterior), rng)
    measures = {name: _measures(fitted, each, alone, final, name != "single") for name, each in judged.items()}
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
    plans = plan_pairs(fitted, settings, rng)
    advice = advice_table(fitted, plans, inference.level, rng)
    notes = [("flags", _FLAGS), ("variation", _VARIATION), *[("final recalls", _FINAL)] * bool(fitted.final_recalls)]
    if fitted.pools:
        notes.append(("caution", _ACROSS if settings.across_sites else _WITHIN))
    verdicts = verdict_table(advice, inference)
    by_strategy = dict(verdicts[["name", "verdict"]].to_numpy())
    stored = replace(fitted, tpr_weight=plans.tpr_weight, verdicts=by_strategy, level=inference.level)
    return stored, {
        "pairing_advice": advice,
        "pairing_verdicts": verdicts,
        "pairing_frontier": _frontier(plans),
        "advice_notes": notes_table([*notes, *(("caution", caution) for caution in fitted.cautions)]),
    }
