"""What an interval for a difference allows one to claim. "Not significant" is never taken for "no worse"."""

BETTER = "better"
UNKNOWN = "too little data to tell"
_LOWER = "lower, within the margin"


def standing(low: float, high: float, margin: float) -> str:
    """For a difference in which more is better, and a loss up to `margin` is acceptable."""
    if low > 0:
        return "superior"
    if low > -margin:
        return _LOWER if high < 0 else "non-inferior"
    return "inferior" if high < 0 else "inconclusive"


def verdict(one: str, other: str) -> str:
    """From the standings on finding cancers and on sparing the healthy. Nothing with a proven loss is `better`."""
    both = {one, other}
    if "inferior" in both:
        return "trade-off" if "superior" in both else "worse"
    if "inconclusive" in both:
        return UNKNOWN
    if "superior" in both:
        return "trade-off within the margins" if _LOWER in both else BETTER
    return "worse within the margins" if _LOWER in both else "non-inferior"
