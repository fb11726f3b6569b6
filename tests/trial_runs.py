"""Whole trials as counts, judged by the score tests written out by numerical maximum likelihood."""

import numpy as np


def _peak(slope, low, high):
    """Where a falling `slope` of the log-likelihood crosses nil."""
    for _ in range(50):
        middle = (low + high) / 2
        rising = slope(middle) > 0
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    return middle


def paired(women, gained, lost, margin, rng, trials, z=1.959964):
    up, down, same = rng.multinomial(int(women), [gained, lost, 1 - gained - lost], trials).T
    gain = _peak(lambda g: up / g + down / (g + margin) - 2 * same / (1 - 2 * g - margin), 0, 0.4)
    return np.mean(up - down + women * margin > z * np.sqrt(women * (2 * gain + margin - margin**2)))


def randomised(women, today, difference, margin, rng, trials, z=1.959964):
    arm = int(women / 2)
    new, old = rng.binomial(arm, today + difference, trials), rng.binomial(arm, today, trials)
    p = _peak(lambda p: new / p - (arm - new) / (1 - p) + old / (p + margin) - (arm - old) / (1 - p - margin), 0, 0.4)
    return np.mean(new - old + arm * margin > z * np.sqrt(arm * (p * (1 - p) + (p + margin) * (1 - p - margin))))


def power_of(row, rng, trials=20_000):
    """Of a row of the table `trial`."""
    if row.design == "paired":
        return paired(row.women, row.gained, row.lost, row.margin, rng, trials)
    return randomised(row.women, row.detection_rate, row.gained - row.lost, row.margin, rng, trials)
