"""Control limits for a monthly rate, which allow for chance, for ordinary variation and for doubt in what is expected.

A window's count is taken as beta-binomial. Windows of several months show a small change that lasts.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtri

HORIZON = 24  # months, over which a risk of a false signal is counted
POWER = 0.8  # the chance of a signal at which a fall counts as visible
_FALSE_END = 0.01  # the chance that one window shows a recovery while the fault goes on
_LASTING = 0.5  # of ordinary variation, the part of the variance that several months may share, as in a season


@lru_cache(maxsize=4096)
def count_limits(size: int, share: float, variance: float, below: float, above: float) -> tuple[int, int]:
    """The least and the most events among `size`, such that fewer and more have at most these chances.

    The true rate has a beta distribution with this mean `share` and `variance`.
    """
    precision = max(share * (1 - share) / variance - 1, 1)
    a, b = share * precision, (1 - share) * precision
    spread = np.sqrt(size * share * (1 - share) + size**2 * variance)
    reach = 20 + spread * (8 + 20 / np.sqrt(min(a, b)))  # no count further out has a chance that matters
    k = np.arange(int(max(size * share - reach, 0)), int(min(size * share + reach, size)) + 1)
    log_chance = gammaln(k + a) + gammaln(size - k + b) - gammaln(k + 1) - gammaln(size - k + 1)
    chance = np.exp(log_chance - log_chance.max())
    chance /= chance.sum()
    low = np.searchsorted(chance.cumsum(), below, "right")
    high = np.searchsorted(chance[::-1].cumsum(), above, "right")
    return int(k[low]) if below else 0, int(k[-1 - high]) if above else size


@dataclass(frozen=True)
class Series:
    """One rate. All but `variation` are (months,): in each, so many `events` among `size` episodes.

    `pending` more may still prove to be events. `error` is the standard error of the `expected` share, and `variation`
    the standard deviation of a month's true share on the probit scale.
    """

    month: np.ndarray  # counted from any origin, rising
    size: np.ndarray
    events: np.ndarray
    pending: np.ndarray
    expected: np.ndarray
    error: np.ndarray
    variation: float


class Control(NamedTuple):
    """(months,) each: the month's own limits as counts; the `side` of its signal, −1, 0 or 1; and the place of the
    month `since` which the rate has been on that side.
    """

    low: np.ndarray
    high: np.ndarray
    side: np.ndarray
    since: np.ndarray


def _limits(series: Series, within: np.ndarray, below: float, above: float) -> np.ndarray:
    """Of the count in each of some windows, (2, windows). `within` marks their months, (windows, months)."""
    sizes = within * series.size
    size = sizes.sum(axis=1)
    parts = sizes / size[:, None]
    share = (parts @ series.expected).clip(1e-6, 1 - 1e-6)
    ordinary = (series.variation * np.exp(-(ndtri(share) ** 2) / 2)) ** 2 / (2 * np.pi)
    variance = (parts @ series.error) ** 2 + ordinary * (_LASTING + (1 - _LASTING) * (parts**2).sum(axis=1))
    keys = zip(size.tolist(), share.round(12).tolist(), variance.round(15).clip(1e-15).tolist(), strict=True)
    low, high = np.array([count_limits(int(n), p, v, below, above) for n, p, v in keys]).reshape(-1, 2).T
    return np.array([np.maximum(low - within @ series.pending, 0), high])


def control(series: Series, below: float, above: float, windows: Mapping[int, float]) -> Control:
    """`below` and `above` are the risks of any false signal in the `HORIZON`. Each length of window has its share.

    Within a longer window a month counts no further than its own limits, so that one bad month does not ring on.
    """
    age, places = series.month[:, None] - series.month, np.arange(len(series.month))
    low, high = _limits(series, age == 0, *(risk * windows[1] / HORIZON for risk in (below, above)))
    side, since = (series.events > high) * 1 - (series.events < low), places.copy()
    events, expected = series.events.clip(low, high), series.size * series.expected
    for length in sorted(windows.keys() - {1}):
        within = (age >= 0) & (age < length)
        least, most = _limits(series, within, *(risk * windows[length] / HORIZON for risk in (below, above)))
        window_side = (within @ events > most) * 1 - (within @ events < least)
        for last in np.flatnonzero((side == 0) & (within.sum(axis=1) > 1) & (window_side * (events - expected) > 0)):
            back = places[within[last]][::-1]
            strength = window_side[last] * (events - expected)[back].cumsum() / np.sqrt(series.size[back].cumsum())
            side[last], since[last] = window_side[last], back[strength.argmax()]
    return Control(low, high, side, since)


def recovered(series: Series, fault: slice, end: int, side: int, risk: float, windows: Mapping[int, float]) -> bool:
    """Whether the months after a `fault`, and before the place `end`, show that it is over.

    That takes a window which would have signalled on this `side` at the fault's rate, and whose count is too far from
    that rate for chance. A few days of a new month are no such window, however quiet they are. A long window signals
    for a while after a fault is mended, so the fault's rate is that of the months up to its strongest evidence.
    """
    excess = side * (series.events - series.size * series.expected)[fault].cumsum()
    worst = slice(fault.start, fault.start + 1 + int((excess / np.sqrt(series.size[fault].cumsum())).argmax()))
    size, ones = series.size[worst].sum(), np.ones(len(series.month))
    rate = series.events[worst].sum() / size
    going_on = replace(series, expected=rate * ones, error=np.sqrt(rate * (1 - rate) / size) * ones)
    age = series.month[fault.stop : end, None] - series.month
    for length, share in windows.items() if len(age) else ():
        within = (age >= 0) & (age < length) & (np.arange(len(ones)) >= worst.stop)
        low, high = _limits(series, within, risk * share / HORIZON, risk * share / HORIZON)
        least, most = _limits(going_on, within, _FALSE_END, _FALSE_END)
        events, at_fault = within @ series.events, within @ series.size * rate
        if ((at_fault < low) & (events > most) if side < 0 else (at_fault > high) & (events < least)).any():
            return True
    return False


def visible_fall(series: Series, below: float, windows: Mapping[int, float]) -> tuple[float, int]:
    """The least fall, in twentieths of the expected rate, that a window up to the last month signals with `POWER`.

    Also the place of that window's first month. The fall is NaN if not even a rate of nil would signal.
    """
    age = series.month[-1] - series.month
    for fall in np.arange(1, 21) / 20:
        fallen = replace(series, expected=series.expected * (1 - fall), error=series.error * (1 - fall))
        for length, share in sorted(windows.items()):
            within = (age < length)[None]
            low, _ = _limits(series, within, below * share / HORIZON, 0)
            _, likely_at_most = _limits(fallen, within, 0, 1 - POWER)
            if likely_at_most[0] < low[0]:
                return float(fall), int(within.argmax())
    return np.nan, 0
