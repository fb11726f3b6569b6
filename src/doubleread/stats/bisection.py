"""Where a condition stops holding."""

from collections.abc import Callable


def edge(holds: Callable[[float], bool], inside: float, outside: float, halvings: int = 42) -> float:
    """The furthest point from `inside` towards `outside` at which the condition is seen to hold."""
    for _ in range(halvings):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
