"""Readers' pseudonyms. The key comes from the system's randomness, so neither the seed nor the code reveals it."""

import base64
import hmac
import secrets
from collections.abc import Collection
from pathlib import Path

from doubleread.results.files import atomic


def write_key(path: str | Path) -> None:
    with atomic(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(secrets.token_hex(32), encoding="ascii")


def pseudonyms(key: bytes, cohort: str, readers: Collection[str]) -> dict[str, str]:
    """Codes such as `KQ7D`, as short as keeps them apart. A reader keeps their code for as long as the key is kept."""
    codes = {
        name: base64.b32encode(hmac.digest(key, f"{cohort}\0{name}".encode(), "sha256")).decode() for name in readers
    }
    length = next(n for n in range(4, 52) if len({code[:n] for code in codes.values()}) == len(codes))
    return {name: code[:length] for name, code in codes.items()}
