"""Numbers as a reader of the report meets them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd


def signed(value: float, digits: int) -> str:
    text = f"{value:+,.{digits}f}"
    return text[1:] if not text.strip("+-0.,") else text.replace("-", "−")


def amount(value: float, sign: bool = False) -> str:
    """Whole numbers, but for those under 10: a small programme may lose less than one cancer a year."""
    digits = int(0 < abs(value) < 9.95)
    return signed(value, digits) if sign else f"{abs(value):,.{digits}f}"


def trimmed(value: float, digits: int = 1) -> str:
    """With no zeros at the end of its decimals, so that a count has a decimal only if it is not whole."""
    return f"{value:z,.{digits}f}".rstrip("0").rstrip(".")


def more_or_fewer(change: float, fewer: str = "fewer") -> str:
    """A change that looks like one, such as `12 more`."""
    if abs(change) < 0.05:
        return "no change" if abs(change) < 1e-9 else f"under 0.1 {'more' if change > 0 else fewer}"
    return f"{amount(change)} {'more' if change > 0 else fewer}"


def month_name(month: str) -> str:
    """`2025-05` as `May 2025`, in English wherever the program runs."""
    start = pd.Timestamp(month)
    return f"{start.month_name()} {start.year}"


def percent(share: float) -> str:
    """With one decimal near 0 and near 100%, and with none between."""
    digits = int(abs(share) < 0.095 or 0.995 < share < 1)
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:z.{digits}%}".replace(".0%", "%").replace("-", "−")


def ranged(estimate: Sequence[float], digits: int = 0, factor: float = 1) -> str:
    """A change with its interval, from the three numbers in that order, such as `−0.23 (−0.25 to −0.21)`."""
    value, low, high = (signed(factor * number, digits) for number in estimate)
    return f"{value} ({low} to {high})"


def counted(estimate: Sequence[float]) -> str:
    """A count with its interval, such as `4.6 (3.3 to 12)`."""
    value, low, high = (amount(max(number, 0)) for number in estimate)
    return f"{value} ({low} to {high})"


def change(row: Any, digits: int, factor: float = 100) -> str:
    """A row's difference with its interval, such as `−0.23 (−0.25 to −0.21)`; in points unless `factor` says not."""
    if pd.isna(row["difference"]):
        return ""
    if pd.isna(row["difference_low"]):
        return signed(factor * row["difference"], digits)
    return ranged([row["difference"], row["difference_low"], row["difference_high"]], digits, factor)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def duration(months: float) -> str:
    if months < 1.5:
        return "about a month" if months > 0.5 else "under a month"
    return f"{round(months / 6) / 2:,g} years" if months > 36 else f"{months:.0f} months"
