"""The size of a trial that is to show a rate non-inferior. Rates and the `margin` are per woman, and small.

A trial succeeds if the lower score bound on the difference, at a one-sided `z`, lies above minus the margin.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

MANY = 150  # discordant women, beyond which the normal formula is within a point or two
_OVERSHOOT = 0.025


def _paired_variance(gained: ArrayLike, lost: ArrayLike, margin: float) -> np.ndarray:
    """Of one woman's difference, were the true one minus the margin (Tango 1998). The first two are shares."""
    b = -np.add(gained, lost) - (2 - np.subtract(gained, lost)) * margin
    lost_if_true = (np.sqrt(np.maximum(b**2 - 8 * np.multiply(lost, margin * (1 + margin)), 0)) - b) / 4
    return 2 * lost_if_true - margin * (1 + margin)


def _size(at_margin: float, expected: float, distance: float, z: float, power: float) -> float:
    """From the variance of one observation at the margin and as expected, and the `distance` between the two."""
    return float((z * np.sqrt(at_margin) + NormalDist().inv_cdf(power) * np.sqrt(expected)) / distance) ** 2


def _poisson(mean: float) -> tuple[np.ndarray, np.ndarray]:
    """The counts that it gives, and the chance of each."""
    counts = np.arange(int(mean + 5 * np.sqrt(mean)) + 5)
    chance = np.exp(np.cumsum(np.append(-mean, np.log(max(mean, 1e-300) / counts[1:]))))
    return counts[chance > 1e-7], chance[chance > 1e-7]


def paired_power(women: float, gained: float, lost: float, margin: float, z: float) -> float:
    """Summed over every number of cancers that only the new way, or only the old, would find."""
    (gains, of_gains), (losses, of_losses) = _poisson(women * gained), _poisson(women * lost)
    up, down = gains[:, None] / women, losses / women
    shown = up - down + margin > z * np.sqrt(_paired_variance(up, down, margin) / women)
    return float(of_gains @ shown @ of_losses)


def paired_size(gained: float, lost: float, margin: float, z: float, power: float) -> float:
    """Women who are each read both ways, by Nam (1997). NaN if the expected loss itself reaches the margin.

    With few discordant women the power rises in jumps, and sinks between them. Then the size is the first that gives
    the power and little more: one at the very edge of a jump would lose much with a few women fewer.
    """
    difference = gained - lost
    if difference + margin <= 0:
        return np.nan
    at_margin = float(_paired_variance(gained, lost, margin))
    size = _size(at_margin, gained + lost - difference**2, difference + margin, z, power)
    if size * (gained + lost) > MANY:
        return size
    enough = []
    for women in np.ceil(size * np.geomspace(0.7, 2, 150)):
        if (reached := paired_power(women, gained, lost, margin, z)) >= power:
            if reached <= power + _OVERSHOOT:
                return float(women)
            enough.append(women)
    return float(min(enough, default=2 * size))


def randomised_size(today: float, difference: float, margin: float, z: float, power: float) -> float:
    """Women in two equal arms together, by Farrington and Manning (1990), solved for rare events."""
    if difference + margin <= 0:
        return np.nan
    new = today + difference
    b = today + new - 2 * margin
    new_if_true = (b + np.sqrt(b**2 + 8 * new * margin)) / 4
    at_margin, expected = (
        sum(p * (1 - p) for p in arms) for arms in ((new_if_true, new_if_true + margin), (new, today))
    )
    return 2 * _size(at_margin, expected, difference + margin, z, power)
