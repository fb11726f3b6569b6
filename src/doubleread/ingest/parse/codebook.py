"""What each code of a coded column means: by the config, or by the few spellings that can mean only one thing."""

from dataclasses import dataclass

from doubleread.config.source import Codes
from doubleread.config.vocabulary import OUTCOMES
from doubleread.errors import InputError
from doubleread.ingest.spelling import code_key

BLANK = -1
EXCLUDED = 100

_YES, _NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")
# For each kind of column: the meanings as the config names them, each with its number and its usual spellings.
_Meanings = dict[str, tuple[int, tuple[str, ...]]]
_DECISIONS: _Meanings = {"recall": (1, (*_YES, "recall")), "clear": (0, (*_NO, "clear")), "exclude": (EXCLUDED, ())}
_YES_NO: _Meanings = {"yes": (1, _YES), "no": (0, _NO)}
_KINDS: dict[str, _Meanings] = {
    "recall": _DECISIONS,
    "recall_3": _DECISIONS,
    "final_recall": _DECISIONS,
    "extra_read": _DECISIONS,
    "outcome": {
        name: (number, (name, name.replace("_", "-"), *{"cancer": _YES, "no_cancer": _NO}.get(name, ())))
        for number, name in enumerate(OUTCOMES)
    }
    | {"exclude": (EXCLUDED, ())},
    "position": {"first": (1, ("1", "first")), "second": (2, ("2", "second")), "third": (3, ("3", "third", "arbiter"))},
    "arbitrated": _YES_NO,
    "breast_cancer": {"yes": (1, (*_YES, "cancer")), "no": (0, (*_NO, "no_cancer"))},
}


@dataclass(frozen=True)
class Codebook:
    """`numbers` goes from a code's key to its number, and the config has `listed` some of those keys itself."""

    setting: str
    meanings: tuple[str, ...]
    numbers: dict[str, int]
    listed: frozenset[str]

    @property
    def abbreviated(self) -> bool:
        """Whether the codes are a few letters each, so that `NA` would pass for one of them."""
        return any(key.isalpha() and len(key) <= 3 and key not in (*_YES, *_NO) for key in self.listed)


def kind_of(role: str) -> str | None:
    """The key under `codes` that a column follows, or None for a column that is not coded."""
    return "recall" if role in ("recall_1", "recall_2") else role if role in _KINDS else None


def codebook(kind: str, codes: Codes) -> Codebook:
    """Once the config gives a code a meaning other than `exclude`, only the config's codes count."""
    if kind in ("recall_3", "final_recall", "extra_read") and getattr(codes, kind) is None:
        kind = "recall"
    meanings, given = _KINDS[kind], dict(getattr(codes, kind) or ())
    numbers: dict[str, int] = {}
    for meaning, listed in given.items():
        for code in listed:
            if numbers.setdefault(code_key(code), meanings[meaning][0]) != meanings[meaning][0]:
                raise InputError(f'config, codes.{kind}: "{code}" has two meanings. List it once.')
    usual = {code_key(code): number for number, spellings in meanings.values() for code in spellings}
    known = usual | numbers if set(numbers.values()) <= {EXCLUDED} else numbers
    return Codebook(f"codes.{kind}", tuple(meanings), known, frozenset(numbers))
