"""Recognise the episodes that a locked pathway was chosen on, from a fingerprint that names none of them.

A digest knows the same set again. A sketch also knows a part of it, or a larger set that holds it: each episode votes
for or against one of its bits, by a hash, and each bit keeps the majority. Sets that share episodes vote alike.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from doubleread.cohort import SCORE
from doubleread.config.lock_file import Fingerprint
from doubleread.ingest.hashing import hash_text, mix

# What may tell episodes apart, best first: ids can change from one extract to the next.
_KEYS: tuple[list[Any], ...] = (["score"], ["date", "score"], ["episode", "score"], ["episode", "date", "score"])
_BY_ACCIDENT = 0.02  # the most episodes that may have another's key
_MOST_BYTES, _VOTES_A_BYTE = 512, 80
_BEYOND_CHANCE = 4.5  # in standard errors
_LEAST_LIKENESS = 0.08  # of the votes: it takes a tenth of the episodes, where the sets are of one size


def _words(episodes: pd.DataFrame, column: str, score: str) -> np.ndarray:
    if column == "episode":
        return hash_text(pa.array(episodes[column]))
    if column == "score":  # in single precision, which another file format may have kept no more than
        return (episodes[SCORE + score].fillna(np.inf).to_numpy(np.float32) + 0).view(np.uint32)
    return episodes[column].to_numpy().astype("datetime64[D]" if column == "date" else np.int64).view(np.int64)


def _keys(episodes: pd.DataFrame, columns: Sequence[str], score: str) -> np.ndarray:
    keys = np.zeros(len(episodes), np.uint64)
    for column in columns:
        keys = mix(keys, _words(episodes, column, score))
    return keys


def _digest(episodes: pd.DataFrame, score: str) -> str:
    keys = np.sort(_keys(episodes, ["score", "recall_1", "final_recall"], score))
    return hashlib.sha256(keys.astype("<u8").tobytes()).hexdigest()[:16]


def _scored(episodes: pd.DataFrame, score: str) -> pd.DataFrame:
    return episodes[episodes[SCORE + score].notna()]


def _has(episodes: pd.DataFrame, columns: Sequence[str]) -> bool:
    return bool(columns) and all(column in episodes for column in columns if column != "score")


def _telling(episodes: pd.DataFrame, score: str) -> Iterator[list[Any]]:
    """The keys that another cohort's episodes would seldom share by accident. Its ids may be the same row numbers."""
    for columns in (key for key in _KEYS if _has(episodes, key)):
        content = _keys(episodes, [column for column in columns if column != "episode"], score)
        shares = np.unique(content, return_counts=True)[1] / len(content)
        if (shares @ shares if "episode" in columns else 1 - len(shares) / len(content)) < _BY_ACCIDENT:
            yield columns


def _votes(episodes: pd.DataFrame, columns: Sequence[str], score: str, bits: int) -> np.ndarray:
    keys = np.unique(_keys(episodes, columns, score))
    place, against = (keys >> np.uint64(1)) % np.uint64(bits), keys & np.uint64(1)
    return np.bincount(place.astype(np.intp), 1 - 2.0 * against, bits)


def fingerprint(episodes: pd.DataFrame, score: str) -> Fingerprint:
    """Of these episodes, with digests of their development and test sets too."""
    scored = _scored(episodes, score)
    sets = (scored, *(part for _, part in scored.groupby("development")))
    digests = list(dict.fromkeys(_digest(part, score) for part in sets))
    columns, size = next(_telling(scored, score), []), min(_MOST_BYTES, len(scored) // _VOTES_A_BYTE)
    if not (columns and size):
        return Fingerprint(digests=digests)
    sketch = np.packbits(_votes(scored, columns, score, 8 * size) > 0).tobytes().hex()
    return Fingerprint(digests=digests, sketch_of=columns, sketch=sketch)


def can_tell_a_part(known: Fingerprint | None, episodes: pd.DataFrame) -> bool:
    return bool(known and known.sketch and _has(episodes, known.sketch_of))


def recognises(known: Fingerprint | None, episodes: pd.DataFrame, score: str) -> bool:
    """Whether these are the `known` episodes, or share a good part of them."""
    scored = _scored(episodes, score)
    if known is None or _digest(scored, score) in known.digests:
        return known is not None
    if not can_tell_a_part(known, episodes):
        return False
    majority = 2.0 * np.unpackbits(np.frombuffer(bytes.fromhex(known.sketch), np.uint8)) - 1
    votes = _votes(scored, known.sketch_of, score, len(majority))
    strength = majority @ votes / max(np.linalg.norm(votes), 1)
    return bool(strength > max(_BEYOND_CHANCE, _LEAST_LIKENESS * np.sqrt(len(majority))))
