"""What each code of a coded column means: by the config, or by the few spellings that can mean only one thing."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from doubleread.config.source import Codes
from doubleread.config.vocabulary import OUTCOMES
from doubleread.errors import InputError
from doubleread.ingest.spelling import as_yaml, code_key

BLANK = -1
EXCLUDED = 100
# The decisions that follow `codes.recall` unless they have codes of their own.
LATER = ("recall_3", "final_recall", "extra_read")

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
    "score": {"yes": (1, (*_YES, "t")), "no": (0, (*_NO, "f"))},
    "breast_cancer": {"yes": (1, (*_YES, "cancer")), "no": (0, (*_NO, "no_cancer"))},
}


@dataclass(frozen=True)
class Codebook:
    """`numbers` goes from a code's key to its number, and the config has `listed` some of those keys itself.

    Any other number is a rating if there is an `at_least`. A later decision that only follows the reads' codes has
    the `usual` ones to fall back on. By their keys, `met` collects the files' values and `given` has the config's.
    """

    setting: str
    meanings: tuple[str, ...]
    numbers: dict[str, int]
    listed: frozenset[str]
    at_least: float | None = None
    usual: "Codebook | None" = None
    given: dict[str, str] = field(default_factory=dict)
    met: dict[str, str] = field(default_factory=dict)

    def fitting(self, keys: Collection[str]) -> "Codebook":
        """The book for a column with these values. A column of yes and no beside coded reads speaks for itself."""
        if not self.usual or any(key not in self.usual.numbers for key in keys):
            return self
        unlisted = [key for key in keys if key not in self.numbers]
        return self.usual if (unlisted if self.at_least is None else len(unlisted) > 1) else self

    def to_complete(self) -> list[str]:
        """If some values have no meaning yet, the lists to paste, with all that is known filled in."""
        if not (unknown := [value for key, value in self.met.items() if key not in self.numbers]):
            return []
        kind, known = self.setting.removeprefix("codes."), self.met | self.given
        lines = [f"{kind}:"] if self.at_least is None else [f"{kind}:", f"  at_least: {self.at_least}"]
        for meaning, (number, _) in _KINDS[kind].items():
            lines.append(f"  {meaning}: {as_yaml([known[key] for key in known if self.numbers.get(key) == number])}")
        lines.append(f"  # Still to place: {as_yaml(sorted(unknown))[1:-1]}")
        start = f"config, {self.setting}: paste this under `codes`, and put each value of its last line in a list."
        return ["\n      ".join([start, *lines])]

    @property
    def abbreviated(self) -> bool:
        """Whether the codes are a few letters each, so that `NA` would pass for one of them."""
        return any(key.isalpha() and len(key) <= 3 and key not in (*_YES, *_NO) for key in self.listed)


def codebook(kind: str, codes: Codes) -> Codebook:
    """Once the config gives a code a meaning other than `exclude`, only the config's codes count."""
    if kind in LATER and getattr(codes, kind) is None:
        return replace(codebook("recall", codes), usual=codebook("recall", Codes()))
    meanings, given = _KINDS[kind], dict(getattr(codes, kind) or ())
    at_least = given.pop("at_least", None)
    numbers: dict[str, int] = {}
    for meaning, listed in given.items():
        for code in listed:
            if numbers.setdefault(code_key(code), meanings[meaning][0]) != meanings[meaning][0]:
                raise InputError(f'config, codes.{kind}: "{code}" has two meanings. List it once.')
    usual = {code_key(code): number for number, spellings in meanings.values() for code in spellings}
    known = usual | numbers if set(numbers.values()) <= {EXCLUDED} and at_least is None else numbers
    spelled = {code_key(code): code for listed in given.values() for code in listed}
    return Codebook(f"codes.{kind}", tuple(meanings), known, frozenset(numbers), at_least, given=spelled)
