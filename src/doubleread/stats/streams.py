"""Random streams that depend on the seed and on names alone, never on cores or the order of jobs."""

import hashlib

import numpy as np


def stream(seed: int, *names: str) -> np.random.Generator:
    """The generator for one step, such as `stream(seed, cohort, "pairing")`."""
    words = np.frombuffer(hashlib.sha256("\0".join(names).encode()).digest(), dtype="<u4")
    return np.random.default_rng([seed, *words.tolist()])
