"""A 64-bit hash that is the same on every machine and with every version of the libraries."""

import numpy as np
import pyarrow as pa

_BLOCK = 1 << 16
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def mix(state: np.ndarray, word: np.ndarray | int = 0) -> np.ndarray:
    """`state` with `word` stirred in, by the output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    state = (state ^ np.asarray(word).astype(np.uint64)) + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


def _hash_block(text: pa.LargeStringArray) -> np.ndarray:
    _, offset_buffer, data_buffer = text.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[text.offset : text.offset + len(text) + 1]
    data = data_buffer[int(offsets[0]) : int(offsets[-1])].to_pybytes() + bytes(8)
    word_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    starts, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
    state = mix(lengths.astype(np.uint64))
    for done in range(0, lengths.max(), 8):
        rows = slice(None) if done < lengths.min() else np.flatnonzero(lengths > done)
        word = word_at[starts[rows] + done] & _LOW_BYTES[np.minimum(lengths[rows] - done, 8)]
        state[rows] = mix(state[rows], word)
    return state


def hash_text(text: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each string's length, and then its UTF-8 bytes eight at a time, stirred together."""
    chunks = text.chunks if isinstance(text, pa.ChunkedArray) else [text]
    blocks = (chunk[start : start + _BLOCK] for chunk in chunks for start in range(0, len(chunk), _BLOCK))
    return np.concatenate([np.zeros(0, np.uint64), *(_hash_block(block.cast(pa.large_string())) for block in blocks)])


def hash_order(hashes: np.ndarray) -> np.ndarray:
    """The stable `argsort` of hashes, but faster: each row's number rides in its hash's lowest bits."""
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    order = (packed & (np.uint64(1) << bits) - np.uint64(1)).view(np.int64)
    packed >>= bits
    close = np.flatnonzero(packed[1:] == packed[:-1])
    close = np.union1d(close, close + 1)
    order[close] = order[close][np.argsort(hashes[order[close]], kind="stable")]
    return order
