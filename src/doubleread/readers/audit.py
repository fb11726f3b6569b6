"""Reader audit: each reader's own rates against the limits of chance, and their shrunk TPR and FPR."""

import numpy as np
import pandas as pd
from scipy.special import bdtrik

from doubleread.readers.description import RATES
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Classes
from doubleread.results.tables import Tables, table_of
from doubleread.stats.intervals import kish

_LIMITS = {"low_998": 0.001, "low_95": 0.025, "high_95": 0.975, "high_998": 0.999}


def funnel_limit(tail: float, reads: np.ndarray, rate: float) -> np.ndarray:
    """The rate below which chance puts a share `tail` of readers: the binomial quantile, made continuous."""
    return np.clip((bdtrik(tail, reads, rate) + 0.5) / reads, 0, 1) * ((1 - rate) ** reads < tail)


def audit_tables(classes: Classes, posterior: Posterior, level: float) -> Tables:
    """`reader_audit` and `funnel`. With sampling weights, `effective_reads` is Kish's number; otherwise the reads."""
    (detected, cancers), (false, others) = (patterns.by_reader() for patterns in classes)
    flagged, seen = zip(*(patterns.by_reader("cases") for patterns in classes), strict=True)
    total = cancers + others
    effective = kish(total, sum(patterns.by_reader("square")[1] for patterns in classes))
    audit = pd.DataFrame({"reader": posterior.readers, "reads": seen[0] + seen[1], "cancers": seen[0]})
    audit = audit.assign(recalls=flagged[0] + flagged[1], detected=flagged[0], effective_reads=effective)
    volumes, funnels = np.geomspace(max(1, 0.8 * effective.min()), 1.1 * effective.max(), 80), []
    for metric, events in (("recall_rate", detected + false), ("detection_rate", detected)):
        overall, rate = events.sum() / total.sum(), events / total
        low, high = (funnel_limit(_LIMITS[side], effective, overall) for side in ("low_998", "high_998"))
        audit[metric] = rate
        audit[f"{metric}_flag"] = np.select([rate < low, rate > high], ["low", "high"], "within")
        limits = {name: funnel_limit(tail, volumes, overall) for name, tail in _LIMITS.items()}
        funnels.append(pd.DataFrame({"metric": metric, "effective_reads": volumes, "overall": overall, **limits}))
    for metric, draws in zip(RATES, posterior.rates.swapaxes(0, 1), strict=True):
        audit[metric] = draws.mean(axis=0)
        audit[f"{metric}_low"], audit[f"{metric}_high"] = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return {"reader_audit": audit, "funnel": pd.concat(funnels, ignore_index=True), "funnel_summary": _summary(audit)}


def _summary(audit: pd.DataFrame) -> pd.DataFrame:
    """How many readers lie outside the limits, which is all of the audit that is shared."""
    flags = {metric: list(audit[f"{metric}_flag"]) for metric in ("recall_rate", "detection_rate")}
    rows = [(metric, len(own), own.count("low"), own.count("high")) for metric, own in flags.items()]
    return table_of("funnel_summary", rows)
