"""Numbers as a reader of the report meets them."""

import re
from typing import Any

import pandas as pd


def signed(value: float, digits: int) -> str:
    text = f"{value:+,.{digits}f}"
    return text[1:] if not text.strip("+-0.,") else text.replace("-", "−")


def change(row: Any, digits: int, factor: float = 100) -> str:
    """A row's difference with its interval, such as `−0.23 (−0.25 to −0.21)`; in points unless `factor` says not."""
    if pd.isna(row["difference"]):
        return ""
    middle, low, high = (signed(factor * row[f"difference{end}"], digits) for end in ("", "_low", "_high"))
    return middle if pd.isna(row["difference_low"]) else f"{middle} ({low} to {high})"


def sentences(text: str) -> list[str]:
    """A full stop inside double quotes, or inside a number, ends none."""
    return [each.strip() for each in re.findall(r'(?:"[^"]*"|.)+?(?:\.(?= )|$)', text, flags=re.DOTALL)]


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def duration(months: float) -> str:
    if months < 1.5:
        return "about a month" if months > 0.5 else "under a month"
    return f"{months / 12:,.0f} years" if months > 36 else f"{months:.0f} months"
