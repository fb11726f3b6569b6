"""Decisions that are recorded as ratings, of which the higher ones are recalls."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import isfinite

_BIRADS = range(7)
_STAND_INS = (-9999, -999, -99, -9, -1, 9, 88, 98, 99, 888, 999, 9999)


def rating(key: str) -> float | None:
    with suppress(ValueError):
        if isfinite(value := float(key.replace(",", "."))):
            return value
    return None


def doubtful_ratings(rows: Mapping[float, int], setting: str) -> Iterator[tuple[float, str]]:
    """Of the ratings that the config does not list, with their `rows`, those that seem to stand outside the scale."""
    scale = [value for value in rows if value not in _STAND_INS]
    if not scale:
        return
    low, high = min(scale), max(scale)
    for value in rows.keys() - scale:
        if value < 0 <= low or value > 1.4 * high > 0:
            far = f"{value:g} lies outside the other ratings ({low:g} to {high:g})."
            yield value, f"{far} Add `exclude: [{value:g}]` to {setting}, or list it under recall or clear."
    if 0 in rows and all(value in _BIRADS for value in scale) and 4 * rows[0] < rows.get(1, 0) + rows.get(2, 0):
        sign = "0 is far rarer than 1 and 2, so it may be BI-RADS 0, which is a recall."
        yield 0, f"{sign} Add `recall: [0]` to {setting}, or `clear: [0]` if it is the lowest rating."
