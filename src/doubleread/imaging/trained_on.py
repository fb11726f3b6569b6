"""Whom a model was trained on, as it stands in the model's metadata."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass

KEY = "doubleread.trained_on"


def _mark(salt: str, value: str) -> str:
    return hashlib.sha256(f"{salt}\0{value.strip().casefold()}".encode()).hexdigest()[:20]


@dataclass(frozen=True)
class TrainedOn:
    """Salted digests of women's ids and of prepared images, so that a model that is passed on lists no id."""

    salt: str = ""
    marks: frozenset[str] = frozenset()

    @classmethod
    def of(cls, values: Iterable[str], salt: str) -> "TrainedOn":
        return cls(salt, frozenset(_mark(salt, value) for value in values if value))

    @classmethod
    def from_json(cls, text: str) -> "TrainedOn":
        saved = json.loads(text)
        return cls(saved["salt"], frozenset(saved["marks"]))

    def as_json(self) -> str:
        return json.dumps({"salt": self.salt, "marks": sorted(self.marks)})

    def __contains__(self, value: str) -> bool:
        return _mark(self.salt, value) in self.marks
