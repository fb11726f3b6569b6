"""What a programme records of its episodes, reduced to the few distinct patterns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.vocabulary import OUTCOMES, Arbitration, KeptReader, calls_arbiter

_SURFACED_LATER = [OUTCOMES.index("interval"), OUTCOMES.index("next_round")]


@dataclass(frozen=True)
class Programme:
    arbitration: Arbitration
    kept_reader: KeptReader
    readers: int = 2

    @property
    def seats(self) -> int:
        """How many of the two readers may be the one who is kept, each with equal chance."""
        return 1 if self.kept_reader == "first" else self.readers

    def calls_arbiter(self, one: np.ndarray, other: np.ndarray | bool) -> np.ndarray:
        return calls_arbiter(self.arbitration, one, other)


@dataclass(frozen=True)
class Kinds:
    """Episodes are totalled by kind: their `outcome`, and whether the programme `recalled` them. (kinds,) each.

    A `confirmed` cancer was missed by the usual reading, recalled by the extra read, and found at assessment.
    """

    outcome: np.ndarray
    cancer: np.ndarray
    recalled: np.ndarray
    confirmed: np.ndarray

    def __len__(self) -> int:
        return len(self.outcome)

    @cached_property
    def detected(self) -> np.ndarray:
        """The cancers that the programme found. One that it recalled, and that still surfaced later, is not."""
        return self.cancer & self.recalled & ~np.isin(self.outcome, _SURFACED_LATER)

    @cached_property
    def missed(self) -> np.ndarray:
        """The cancers that it did not recall, so that, but for the `confirmed`, nobody knows if they could be found."""
        return self.cancer & ~self.recalled


@dataclass(frozen=True)
class Records:
    """Distinct patterns, each field (patterns,) but `reads`, which is (2, patterns).

    `outcome` indexes `vocabulary.OUTCOMES`. An arbiter was `asked` where there is a third read, or else where the
    programme arbitrated, and `arbiter_recalled` is then that read, or else the `final` decision. A lone reader's read
    stands in both rows of `reads`. `extra` is the extra read of a cleared episode: 1, 0 or `NO_READ`.
    """

    outcome: np.ndarray
    cancer: np.ndarray
    reads: np.ndarray
    arbitrated: np.ndarray
    final: np.ndarray
    asked: np.ndarray
    arbiter_recalled: np.ndarray
    extra: np.ndarray

    def __len__(self) -> int:
        return len(self.outcome)

    @classmethod
    def by_the_rule(cls, programme: Programme) -> "Records":
        """Every pattern of reads and decisions that the programme's rule can give."""
        first, second, third = map(np.array, zip(*product((False, True), repeat=3), strict=True))
        second = second if programme.readers == 2 else first
        called, nothing = programme.calls_arbiter(first, second), np.zeros(len(first), int)
        final = (called & third) | (~called & (first | second))
        return cls(
            nothing, nothing > 0, np.array([first, second]), called, final, called, called & third, nothing + NO_READ
        )

    @property
    def _confirmed(self) -> np.ndarray:
        return self.cancer & (self.extra == 1) & (self.outcome == OUTCOMES.index("screen_detected"))

    @cached_property
    def kind(self) -> np.ndarray:
        """Each pattern's place in `kinds`."""
        return np.unique(4 * self.outcome + 2 * self.final + self._confirmed, return_inverse=True)[1]

    @cached_property
    def kinds(self) -> Kinds:
        example = np.unique(self.kind, return_index=True)[1]
        return Kinds(self.outcome[example], self.cancer[example], self.final[example], self._confirmed[example])

    def by_kind(self, totals: np.ndarray) -> np.ndarray:
        """Totals for each pattern, (..., patterns), summed to (..., kinds)."""
        return totals @ np.eye(len(self.kinds))[self.kind]
