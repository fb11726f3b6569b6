"""Random streams that depend on the seed and on names alone, never on cores or the order of jobs.

numpy 2.5 changed what a generator's `binomial` and `multinomial` draw. Those here take the generator's bits through
`RandomState`, whose methods numpy has frozen, so a seed gives the same counts under every version.
"""

import hashlib
from functools import partial

import numpy as np
from numpy.typing import ArrayLike


def stream(seed: int, *names: str) -> np.random.Generator:
    """The generator for one step, such as `stream(seed, cohort, "pairing")`."""
    words = np.frombuffer(hashlib.sha256("\0".join(names).encode()).digest(), dtype="<u4")
    return np.random.default_rng([seed, *words.tolist()])


def binomial(rng: np.random.Generator, trials: np.ndarray, chances: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    frozen = np.random.RandomState(rng.bit_generator)
    return frozen.binomial(trials.astype("long"), chances, shape).astype(np.int64)  # a long has 32 bits on Windows


def _counts(frozen: np.random.RandomState, trials: int, chances: np.ndarray, size: int | None = None) -> np.ndarray:
    """Versions differ on whether a count that must be zero uses up a random number, so none of those is drawn."""
    if trials and chances[:-1].all():
        return frozen.multinomial(trials, chances, size)
    counts = np.zeros(chances.shape if size is None else (size, len(chances)), dtype=np.int64)
    if trials:
        drawn = np.append(chances[:-1] > 0, True)  # the last count is what the others leave
        counts[..., drawn] = frozen.multinomial(trials, chances[drawn], size)
    return counts


def multinomial(
    rng: np.random.Generator, trials: ArrayLike, chances: np.ndarray, size: int | None = None
) -> np.ndarray:
    """Counts by category. Rows of `chances`, each with its own number of `trials`, give a row of counts each."""
    draw, numbers = partial(_counts, np.random.RandomState(rng.bit_generator)), np.asarray(trials).tolist()
    counts = list(map(draw, numbers, chances)) if chances.ndim == 2 else draw(numbers, chances, size)
    return np.asarray(counts, dtype=np.int64)
