"""Whether the latest episodes' interval cancers have yet to appear, and from when.

The odds that a cancer was missed may drift steadily over the years. Where outcomes end too soon they also fall, with
the share of the interval cancers that had time to appear. Every way of ending too soon is weighed against none.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from doubleread.config.source import FollowUp

_INTERVALS = {24: 0.85, 36: 0.13, 12: 0.02}  # months between screens, and how likely each is beforehand
_SHAPES = (1.2, 1.8)  # by half of the interval, 0.5 ** shape of its cancers have appeared: 44% and 29%
_STRAYS = 0.01  # the share that is on record however short the follow-up
_DRIFT = 0.15  # the prior's standard deviation, in log odds a year
_LEAST_CUT = 0.3  # of the interval, for the last episodes; less would hardly move a sensitivity
_EVIDENCE = 20  # the Bayes factor that is called a fall


@dataclass(frozen=True)
class Fall:
    """The `setting` that fits best, and the shares of cancers missed `before` and `after` its last full day."""

    setting: FollowUp
    before: float
    after: float


def _log_fits(cancers: np.ndarray, missed: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """How well each row of `seen`, (ways, months), fits the monthly counts, at its best level and drift."""
    months = np.arange(len(cancers))
    design = np.column_stack([np.ones(len(months)), (months - np.average(months, weights=cancers)) / 12])
    penalty, offset = np.array([1e-6, _DRIFT**-2]), np.log(seen)
    fit = np.zeros((len(seen), 2))
    fit[:, 0] = np.log(missed.sum() / (seen @ cancers))
    squares = (design[:, :, None] * design[:, None]).reshape(-1, 4)
    for _ in range(6):
        chance = expit(offset + fit @ design.T)
        slope = (missed - cancers * chance) @ design - penalty * fit
        curve = ((cancers * chance * (1 - chance)) @ squares).reshape(-1, 2, 2) + np.diag(penalty)
        fit += np.linalg.solve(curve, slope[..., None])[..., 0].clip(-1, 1)
    logit = offset + fit @ design.T
    return logit @ missed - np.logaddexp(0, logit) @ cancers - fit**2 @ penalty / 2


def fall_in_missed(dates: pd.Series, missed: np.ndarray) -> Fall | None:
    """From each cancer's date of screening, and whether only follow-up found it."""
    missed, days = missed[dates.notna()], dates.dropna().to_numpy()
    if missed.all() or not missed.any():
        return None
    first = days.min().astype("datetime64[M]")
    month = (days.astype("datetime64[M]") - first).astype(int)
    cancers, last = np.bincount(month), int(month.max())
    ways = [
        (months, shape, end)
        for months, shape in product(_INTERVALS, _SHAPES)
        for end in range(max(0, last - 60), last + int((1 - _LEAST_CUT) * months) + 1)
    ]
    interval, shape, end = (np.array(values) for values in zip(*ways, strict=True))
    # Outcomes most often end when the extract does, and otherwise within a year or two of that.
    prior = np.array([_INTERVALS[length] for length in interval]) * (np.exp(-abs(end - last) / 12) + 10 * (end == last))
    seen = ((end[:, None] + 0.5 - np.arange(last + 1)) / interval[:, None]).clip(0, 1) ** shape[:, None]
    fits = _log_fits(cancers, np.bincount(month, missed), np.vstack([np.ones(last + 1), seen.clip(_STRAYS)]))
    support = fits[1:] - fits[0] + np.log(prior / prior.sum())
    if logsumexp(support) < np.log(_EVIDENCE):
        return None

    belief = np.exp(support - support.max())
    months = int(np.bincount(interval, belief).argmax())
    by_end = np.bincount(end, belief * (interval == months)).cumsum()
    until = (first + np.searchsorted(by_end, by_end[-1] / 2) + 1).astype("datetime64[D]") - 1
    setting = FollowUp(until=until.item(), months=months)
    late = days > np.datetime64(setting.last_day)
    before, after = (missed[part].mean() if part.any() else np.nan for part in (~late, late))
    return Fall(setting, before, after)
