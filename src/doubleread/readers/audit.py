"""Reader audit: each reader's rates, adjusted for case mix, against chance and colleagues; and their TPR and FPR."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from doubleread.cohort import Cohort
from doubleread.readers.case_mix import CaseMix, expected_flags
from doubleread.readers.description import RATES
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Patterns, Reads
from doubleread.results.catalogue import TABLES
from doubleread.results.specs import CLEAR_SHORTFALL, NOT_JUDGED, SINGLE_AUDIT
from doubleread.results.tables import Tables, table_of
from doubleread.stats.funnel import funnel_limit, spread_between
from doubleread.stats.intervals import kish, wilson

_LIMITS = {"low_998": 0.001, "low_95": 0.025, "high_95": 0.975, "high_998": 0.999}
_METRICS = ("recall_rate", "detection_rate")


def _limits(metric: str, reads: np.ndarray, rate: float, spread: float) -> dict[str, np.ndarray]:
    """The limits of chance, and the 99.8% limits of the readers' spread, outside which a reader is marked.

    The spread excuses no `CLEAR_SHORTFALL` in cancers. Only chance does.
    """
    limits = {name: funnel_limit(tail, reads, rate) for name, tail in _LIMITS.items()}
    low, high = (funnel_limit(_LIMITS[side], reads, rate, spread) for side in ("low_998", "high_998"))
    if metric == "detection_rate":
        low = np.minimum(limits["low_998"], np.maximum(low, (1 - CLEAR_SHORTFALL) * rate))
    return limits | {"mark_low": low, "mark_high": high}


def _judge(
    metric: str,
    events: np.ndarray,
    expected: np.ndarray,
    variance: np.ndarray,
    reads: np.ndarray,
    comparable: np.ndarray,
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """One metric's columns of `reader_audit`, by their endings, and its rows of `funnel`.

    Each array has a value for each reader. `variance` is that of the `events` around those `expected`, by chance.
    """
    # Where next to nothing is expected, a ratio would run off. The flag does not depend on this scale.
    overall, per = events.sum() / reads.sum(), np.maximum(expected, np.sqrt(variance))
    ratio, error = 1 + (events - expected) / per, np.sqrt(variance) / per
    adjusted, worth = overall * ratio, (1 - overall) / max(overall, 1e-12) / error**2
    spread = spread_between(ratio[comparable], error[comparable])
    limits = _limits(metric, worth, overall, spread)

    def standing(low: str, high: str, judged: np.ndarray) -> np.ndarray:
        return np.select(
            [adjusted < limits[low], adjusted > limits[high], judged], ["low", "high", "within"], NOT_JUDGED
        )

    flag = standing("low_998", "high_998", comparable)
    columns = {
        "": events / reads,
        "_expected": expected / reads,
        "_adjusted": adjusted,
        "_reads": worth,
        "_flag": flag,
        "_mark": standing("mark_low", "mark_high", flag != NOT_JUDGED),
        "_count": events,
        "_excess": events - expected,
    }
    volumes = np.geomspace(max(1, 0.8 * worth.min()), max(2, 1.1 * worth.max()), 80)
    curves = {
        "metric": metric,
        "effective_reads": volumes,
        "overall": overall,
        **_limits(metric, volumes, overall, spread),
    }
    return columns, pd.DataFrame(curves).assign(typical=expected.sum() / reads.sum(), spread=spread)


def _range(
    observed: np.ndarray, expected: np.ndarray, variance: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The confidence limits of each reader's flags beyond those expected. They cannot be more than all of their `own`.

    The typical colleague is estimated too, about as well as the mean of the readers who cannot be told from them.
    """
    excess = observed - expected
    typical_readers = max(1, np.sum(excess**2 < variance))
    relative_variance = np.median(variance / np.maximum(expected**2, variance)) / typical_readers
    half_width = ndtri((1 + level) / 2) * np.sqrt(variance + relative_variance * expected**2)
    return excess - half_width, np.minimum(excess + half_width, observed)


def _visible_shortfall(expected: np.ndarray, variance: np.ndarray, one_flag: np.ndarray) -> np.ndarray:
    """The share of their expected flags that each reader would have to miss to reach the lower limit of chance.

    Each miss is one more split with a partner, so the shortfall s solves s² = z² (variance + s × one_flag).
    """
    z_squared = ndtri(_LIMITS["low_998"]) ** 2
    half = z_squared * one_flag / 2
    shortfall = half + np.sqrt(half**2 + z_squared * variance)
    return shortfall / np.maximum(expected, shortfall)


def _pooled(draws: np.ndarray, level: float) -> tuple[np.ndarray, ...]:
    return draws.mean(axis=0), *np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)


def _plain_rates(patterns: Patterns, level: float) -> tuple[np.ndarray, ...]:
    """Each reader's plain rate, with Wilson's limits. NaN for one who read none of this class."""
    flagged, seen = patterns.by_reader()
    rate = flagged / np.where(seen > 0, seen, np.nan)
    return rate, *wilson(rate, kish(seen, patterns.by_reader("square")[1]), level)


def audit_tables(cohort: Cohort, reads: Reads, posterior: Posterior | None, level: float) -> Tables:
    """`reader_audit` and `funnel`. With sampling weights, `effective_reads` is Kish's number; otherwise the reads.

    An adjusted rate is that of all readers, times the reader's flags over those expected on their episodes. Its
    `_reads` are as many as would give a plain rate the same precision. With no `posterior`, TPR and FPR are plain.
    A reader with no colleagues to be compared with is their own standard, so lying inside the limits says nothing.
    """
    classes, mix = reads.patterns, CaseMix.of(cohort, reads)
    (detected, cancers), (false, others) = (patterns.by_reader() for patterns in classes)
    flagged, seen = zip(*(patterns.by_reader("cases") for patterns in classes), strict=True)
    total = cancers + others
    effective = kish(total, sum(patterns.by_reader("square")[1] for patterns in classes))
    audit = pd.DataFrame({"reader": reads.names, "reads": seen[0] + seen[1], "cancers": seen[0]})
    audit = audit.assign(recalls=flagged[0] + flagged[1], detected=flagged[0], effective_reads=effective)
    funnels, standards, comparable = [], [], mix.comparable()
    for metric, events in zip(_METRICS, (detected + false, detected), strict=True):
        expected, variance = expected_flags(reads, mix, cancers_only=metric == "detection_rate")
        columns, curves = _judge(metric, events, expected, variance, total, comparable)
        audit = audit.assign(**{metric + ending: column for ending, column in columns.items()})
        funnels.append(curves.assign(confidence=level))
        standards.append(np.array([expected, variance]))
    # A flag is of a cancer or else false. Those are different episodes, so variances subtract as the counts do.
    of_all, of_cancers = standards
    cancers_expected, cancers_variance = of_cancers
    false_expected, false_variance = np.maximum(of_all - of_cancers, 0)
    one_flag = total / effective
    false_variance += one_flag**2  # which both variances hold, so the subtraction took it out
    audit["detection_rate_visible"] = _visible_shortfall(cancers_expected, cancers_variance, one_flag)
    ranges = {
        "detection_rate_excess": _range(detected, cancers_expected, cancers_variance, level),
        "false_excess": _range(false, false_expected, false_variance, level),
    }
    for name, (low, high) in ranges.items():
        audit[f"{name}_low"], audit[f"{name}_high"] = low, high
    for kind, metric in enumerate(RATES):
        estimate = _pooled(posterior.rates[:, kind], level) if posterior else _plain_rates(classes[kind], level)
        audit[metric], audit[f"{metric}_low"], audit[f"{metric}_high"] = estimate
    audit, funnel = audit[TABLES["reader_audit"].columns], pd.concat(funnels, ignore_index=True)
    return {"reader_audit": audit, "funnel": funnel, "funnel_summary": _summary(audit, funnel)}


def audit_single_readers(cohort: Cohort, level: float) -> Tables:
    """The audit of a single-reading programme, where only the recorded case mix can be allowed for."""
    tables = audit_tables(cohort, Reads.of(cohort), None, level)
    return {SINGLE_AUDIT[name]: table for name, table in tables.items()}


def _summary(audit: pd.DataFrame, funnel: pd.DataFrame) -> pd.DataFrame:
    """How many readers could be judged, are flagged and are marked, and whether they vary. No more is shared."""
    rows = []
    for metric, spread in funnel.groupby("metric", sort=False)["spread"].first().items():
        flags, marks = audit[f"{metric}_flag"], audit[f"{metric}_mark"]
        outside = [(standing == side).sum() for standing in (flags, marks) for side in ("low", "high")]
        rows.append((metric, (flags != NOT_JUDGED).sum(), *outside, spread > 0))
    return table_of("funnel_summary", rows)
