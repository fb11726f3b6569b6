"""When a pathway may be recommended: it must be safe, worthwhile and earned."""

from dataclasses import dataclass

from doubleread.advice.evidence import Evidence
from doubleread.config.settings import Worthwhile
from doubleread.pathways.inference import Estimate

_EARNED = 0.5  # the part of a worthwhile gain that the score itself must bring


def shown(gain: Estimate, size: float) -> bool:
    """The interval excludes no gain, and the estimate reaches this `size`."""
    return gain.low > 0 and gain.value >= size


@dataclass(frozen=True)
class Criteria:
    """The margins, like the `sizes` of a worthwhile gain, are shares of today's cancers found and false recalls."""

    cancer_margin: float
    recall_margin: float
    sizes: Worthwhile

    def harms(self, each: Evidence) -> list[tuple[Estimate, float]]:
        return [(each.cancers, self.cancer_margin), (each.spared, self.recall_margin)]

    def gains(self, each: Evidence) -> list[tuple[Estimate, float]]:
        sizes = self.sizes
        return [(each.cancers, sizes.cancers), (each.spared, sizes.false_recalls), (each.reads, sizes.reads)]

    def leads(self, each: Evidence) -> list[tuple[Estimate, float]]:
        sizes = self.sizes
        return [(each.cancers_by_ai, _EARNED * sizes.cancers), (each.spared_by_ai, _EARNED * sizes.false_recalls)]

    def safe(self, each: Evidence) -> bool:
        return all(change.low >= -margin for change, margin in self.harms(each))

    def surely_unsafe(self, each: Evidence) -> bool:
        return any(change.high < -margin for change, margin in self.harms(each))

    def worthwhile(self, each: Evidence) -> bool:
        return any(shown(*gain) for gain in self.gains(each))

    def earned(self, each: Evidence) -> bool:
        """Shuffled scores do clearly worse on cancers; or on false recalls, and find no more cancers."""
        cancers, spared = self.leads(each)
        return shown(*cancers) or (shown(*spared) and each.cancers_by_ai.value >= 0)

    def met(self, each: Evidence) -> bool:
        return self.safe(each) and self.worthwhile(each) and self.earned(each)

    def promising(self, each: Evidence) -> bool:
        """Its estimates meet them, whatever its intervals do."""
        return self.met(Evidence(each.name, *(Estimate(own.value, own.value, own.value) for own in each[1:])))

    def nearness(self, each: Evidence) -> tuple[bool, bool, float]:
        """How near it comes: promising, worthwhile, and then by how little its worse limit passes its margin."""
        slack = min(change.low / max(margin, 1e-9) for change, margin in self.harms(each))
        return self.promising(each), self.worthwhile(each), slack


def preference(each: Evidence) -> tuple[bool, float, float]:
    """A shown gain in cancers comes first, then the most reads saved, then the fewest false recalls."""
    return each.cancers.low > 0, round(each.reads.value, 9), each.spared.value
