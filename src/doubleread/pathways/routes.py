"""The routes that an episode can take. Each is one `Route`, and no other module knows any by its name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.vocabulary import Arbitration
from doubleread.pathways.records import Programme, Records

# A route's effect on each pattern of records is (EFFECTS, patterns). Its rows are expected numbers per episode:
EFFECTS = 12
(
    AI_RECALL,  # recalls that no human saw
    READER_RECALL,  # recalls by readers, without arbitration
    ARBITER_RECALL,  # recalls by a recorded arbiter
    IMPUTED,  # arbitrations and extra reads for which no decision was recorded
    STAND_IN_RECALL,  # of those, the ones that the replaced reader recalled
    UNSEEN,  # episodes that no human saw
    READS,  # first, second and extra reads
    ARBITRATIONS,
    EXTRA_READS,
    EXTRA_RECALL,  # recalls by a recorded extra read
    EXTRA_IMPUTED,  # extra reads that were not recorded
    AI_FLAG_RECALL,  # of the recalls by a recorded arbiter, the ones where now only the AI raises a flag
) = range(EFFECTS)
RECORDED_RECALLS = [AI_RECALL, READER_RECALL, ARBITER_RECALL, EXTRA_RECALL]


@dataclass(frozen=True)
class Seating:
    """The records as seen with reader 1 or reader 2 kept (`seat` 0 or 1), and the two reads in that order.

    Its methods are the ways in which an episode can end. Each gives an effect.
    """

    programme: Programme
    records: Records
    seat: int
    kept: np.ndarray
    other: np.ndarray

    @classmethod
    def each(cls, programme: Programme, records: Records) -> list["Seating"]:
        """One for each reader who may be kept."""
        reads = records.reads
        return [cls(programme, records, seat, reads[seat], reads[1 - seat]) for seat in range(programme.seats)]

    def _effect(self, rows: dict[int, Any]) -> np.ndarray:
        effect = np.zeros((EFFECTS, len(self.records)))
        for row, value in rows.items():
            effect[row] = value
        return effect

    def decided(self, recall: np.ndarray | bool, reads: int) -> np.ndarray:
        """Without an arbiter, after so many human `reads`."""
        return self._effect({READER_RECALL: recall, READS: reads} if reads else {AI_RECALL: recall, UNSEEN: 1})

    def arbitrated(self, reads: int, only_the_ai: np.ndarray | bool = False) -> np.ndarray:
        """By the recorded arbiter, or else by an imputed one. In some patterns `only_the_ai` has raised a flag."""
        missing, stand_in = ~self.records.asked, self.records.reads[1 - self.seat]
        rows = {ARBITER_RECALL: self.records.arbiter_recalled, IMPUTED: missing, STAND_IN_RECALL: missing & stand_in}
        return self._effect(
            rows | {READS: reads, ARBITRATIONS: 1, AI_FLAG_RECALL: self.records.arbiter_recalled & only_the_ai}
        )

    def as_recorded(self) -> np.ndarray:
        final, arbitrated = self.records.final, self.records.arbitrated
        recalls = {READER_RECALL: final & ~arbitrated, ARBITER_RECALL: final & arbitrated}
        return self._effect(recalls | {READS: self.programme.readers, ARBITRATIONS: arbitrated})

    def by_rule(self, other: np.ndarray | bool, reads: int) -> np.ndarray:
        """As the programme settles the kept reader's read and an `other` opinion: a reader's, or the AI's vote."""
        called = self.programme.calls_arbiter(self.kept, other)
        return np.where(
            called, self.arbitrated(reads, (other is True) & ~self.kept), self.decided(self.kept | other, reads)
        )

    def then_extra_read(self, usual: np.ndarray) -> np.ndarray:
        """What the `usual` effect clears gets the recorded extra read, or else an imputed one."""
        cleared, extra = 1 - usual[[*RECORDED_RECALLS, IMPUTED]].sum(axis=0), self.records.extra
        rows = {EXTRA_RECALL: extra == 1, IMPUTED: extra == NO_READ, EXTRA_IMPUTED: extra == NO_READ}
        return usual + cleared * self._effect(rows | {READS: 1, EXTRA_READS: 1})


Replaced = Literal["nobody", "a reader", "the arbiter", "everyone"]


@dataclass(frozen=True)
class Route:
    """`decide` gives the effect from a seating and the AI's `vote`, which is None where the AI only sorts episodes.

    Whether a human sees the episode, and whether an arbiter must be imputed, follow from `decide`, so they cannot
    be declared wrongly.
    """

    name: str
    decide: Callable[[Seating, Any], np.ndarray]
    vote: bool | None
    replaces: Replaced
    parts: tuple[tuple["Route", float], ...] = ()  # of a `mixture`, each with its share

    def __post_init__(self) -> None:
        if not self.name or self.replaces not in get_args(Replaced):
            raise TypeError(f"The route {self.name} needs a name, and one of {get_args(Replaced)} replaced.")
        if self._every_effect.shape[1:-1] != (EFFECTS,):
            raise TypeError(f"The route {self.name} must decide by the methods of its Seating.")

    def effect(self, seating: Seating) -> np.ndarray:
        return self.decide(seating, self.vote)

    @cached_property
    def _every_effect(self) -> np.ndarray:
        """Under each rule of arbitration, (rules, EFFECTS, patterns)."""
        return np.array([self.effect_in(Programme(rule, "first")) for rule in get_args(Arbitration)])

    @property
    def human_sees_all(self) -> bool:
        return not self._every_effect[:, UNSEEN].any()

    def acts_as(self, programme: Programme) -> str:
        """The name under which `words/routes.yaml` describes it. With no arbiter, a vote is either decisive or idle."""
        effect = self.effect_in(programme)
        if self.human_sees_all and effect[READER_RECALL].all():
            return "overruled"
        idle = self.vote is not None and np.array_equal(effect, SINGLE.effect_in(programme))
        return SINGLE.name if idle else self.name

    @property
    def imputes(self) -> bool:
        """Whether it can call an arbiter who was never asked, or need an extra read that was not made."""
        return bool(self._every_effect[:, IMPUTED].any())

    @cached_property
    def reads_extra(self) -> bool:
        return bool(self._every_effect[:, EXTRA_READS].any())

    def effect_in(self, programme: Programme) -> np.ndarray:
        """On every pattern that this programme's rule can give, (EFFECTS, patterns)."""
        return self.effect(Seating.each(programme, Records.by_the_rule(programme))[0])


def ai_alone(seating: Seating, vote: bool) -> np.ndarray:
    return seating.decided(vote, reads=0)


def standard(seating: Seating, vote: None = None) -> np.ndarray:
    """The programme's own decision; or, where a reader has given way to the AI, its rule applied to the new reads."""
    reads, readers, kept = seating.records.reads, seating.programme.readers, seating.kept
    other = seating.other if readers == 2 else kept
    unchanged = (kept == reads[seating.seat]) & (other == reads[1 - seating.seat])
    return np.where(unchanged, seating.as_recorded(), seating.by_rule(other, readers))


def single(seating: Seating, vote: None = None) -> np.ndarray:
    return seating.decided(seating.kept, reads=1)


def single_arbitrated(seating: Seating, vote: None) -> np.ndarray:
    return np.where(seating.kept, seating.arbitrated(1), single(seating))


def ai_reader(seating: Seating, vote: bool) -> np.ndarray:
    return seating.by_rule(vote, reads=1)


def ai_check(seating: Seating, vote: bool) -> np.ndarray:
    return np.where(seating.kept == vote, single(seating), standard(seating))


def ai_arbiter(seating: Seating, vote: bool) -> np.ndarray:
    return seating.decided(np.where(seating.kept == seating.other, seating.kept, vote), reads=2)


def safety_net(seating: Seating, vote: None) -> np.ndarray:
    usual = standard(seating)
    return np.where(
        (usual[READER_RECALL] == 0) & (usual[ARBITRATIONS] == 0),
        seating.arbitrated(seating.programme.readers, True),
        usual,
    )


def extra_read(seating: Seating, vote: None) -> np.ndarray:
    return seating.then_extra_read(standard(seating))


def ai_check_extra_read(seating: Seating, vote: bool) -> np.ndarray:
    return seating.then_extra_read(ai_check(seating, vote))


STANDARD = Route("standard", standard, None, "nobody")
SINGLE = Route("single", single, None, "a reader")
CLEAR = Route("clear", ai_alone, False, "everyone")
RECALL = Route("recall", ai_alone, True, "everyone")
AI_READER_NO = Route("ai_reader_no", ai_reader, False, "a reader")
AI_CHECK_NO = Route("ai_check_no", ai_check, False, "a reader")
AI_READER_YES = Route("ai_reader_yes", ai_reader, True, "a reader")
_DECLARED = (
    *(CLEAR, RECALL, STANDARD, SINGLE, AI_READER_NO, AI_READER_YES, AI_CHECK_NO),
    Route("single_arbitrated", single_arbitrated, None, "a reader"),
    Route("ai_check_yes", ai_check, True, "a reader"),
    Route("ai_arbiter_no", ai_arbiter, False, "the arbiter"),
    Route("ai_arbiter_yes", ai_arbiter, True, "the arbiter"),
    Route("safety_net", safety_net, None, "nobody"),
    Route("extra_read", extra_read, None, "nobody"),
    Route("ai_check_extra_read", ai_check_extra_read, True, "a reader"),
)
ROUTES = {route.name: route for route in _DECLARED}
Routes = tuple[Route, ...]
AI_ALONE, REPLACEMENT = (CLEAR, RECALL), (AI_READER_NO, AI_READER_YES)


def routes_named(names: Iterable[str], by_lot: float | None = None) -> Routes:
    """With `by_lot`, only that share of the episodes takes the one route that is named. The rest is read as today."""
    routes = tuple(ROUTES[name] for name in names)
    return routes if by_lot is None else (mixture((*routes, STANDARD), (by_lot, 1 - by_lot)),)


def uses_ai(routes: Routes) -> bool:
    """Whether an AI sorts the episodes among these routes, or votes on the only one."""
    return len(routes) > 1 or routes[0].vote is not None


def has_extra_read(routes: Routes) -> bool:
    return any(route.reads_extra for route in routes)


def mixture(routes: Routes, weights: Sequence[float]) -> Route:
    """One of these routes, drawn by lot with these `weights`."""

    def by_lot(seating: Seating, vote: None) -> np.ndarray:
        return np.average([route.effect(seating) for route in routes], axis=0, weights=weights)

    if not sum(weights):
        return STANDARD
    parts = tuple((route, weight / sum(weights)) for route, weight in zip(routes, weights, strict=True))
    return Route("by_lot", by_lot, None, "nobody", parts)


def route_effects(routes: Routes, programme: Programme, records: Records) -> np.ndarray:
    """The effect of each band's route with each reader who may be kept, (seats, bands, EFFECTS, patterns)."""
    return np.array([[route.effect(seating) for route in routes] for seating in Seating.each(programme, records)])


def possible_changes(routes: Routes, programme: Programme, records: Records) -> tuple[bool, bool]:
    """Whether these routes can recall an episode that the programme cleared, and clear one that it recalled.

    That is on these `records`, or on any that the programme's rule can give.
    """
    gain = loss = False
    for possible in (records, Records.by_the_rule(programme)):
        effects = route_effects(routes, programme, possible)
        certain = effects[:, :, RECORDED_RECALLS].sum(axis=2)
        gain |= bool((certain + effects[:, :, IMPUTED])[..., ~possible.final].any())
        loss |= bool((certain < 1 - 1e-12)[..., possible.final].any())
    return gain, loss
