"""The routes that an episode can take. Each gives its effect on every pattern of records, (EFFECTS, patterns)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.pathways.records import Programme, Records

# The rows of an effect, all expected numbers per episode:
EFFECTS = 8
(
    AI_RECALL,  # recalls that no human saw
    READER_RECALL,  # recalls by readers, without arbitration
    ARBITER_RECALL,  # recalls by a recorded arbiter
    IMPUTED,  # arbitrations for which no decision was recorded
    STAND_IN_RECALL,  # of those, the ones that the replaced reader recalled
    UNSEEN,  # episodes that no human saw
    READS,  # first and second reads
    ARBITRATIONS,
) = range(EFFECTS)


def _effect(patterns: int, rows: dict[int, np.ndarray | float]) -> np.ndarray:
    effect = np.zeros((EFFECTS, patterns))
    for row, value in rows.items():
        effect[row] = value
    return effect


@dataclass(frozen=True)
class Seating:
    """The records as seen with reader 1 or reader 2 kept (`seat` 0 or 1), and the two reads in that order."""

    programme: Programme
    records: Records
    seat: int
    kept: np.ndarray
    other: np.ndarray

    @classmethod
    def of(cls, programme: Programme, records: Records, seat: int) -> "Seating":
        return cls(programme, records, seat, records.reads[seat], records.reads[1 - seat])

    def decided(self, recall: np.ndarray | bool, reads: int) -> np.ndarray:
        return _effect(len(self.records), {READER_RECALL: recall, READS: reads})

    def arbitrated(self, reads: int) -> np.ndarray:
        missing, stand_in = self.records.arbiter == NO_READ, self.records.reads[1 - self.seat]
        rows = {ARBITER_RECALL: self.records.arbiter == 1, IMPUTED: missing, STAND_IN_RECALL: missing & stand_in}
        return _effect(len(self.records), rows | {READS: reads, ARBITRATIONS: 1})


def ai_alone(seating: Seating, vote: bool) -> np.ndarray:
    return _effect(len(seating.records), {AI_RECALL: vote, UNSEEN: 1})


def standard(seating: Seating) -> np.ndarray:
    """The programme's own decision; or, where a reader has given way to the AI, its rule applied to the new reads."""
    records, kept, other = seating.records, seating.kept, seating.other
    final, arbitrated = records.final, records.arbitrated
    rows = {READER_RECALL: final & ~arbitrated, ARBITER_RECALL: final & arbitrated, READS: 2, ARBITRATIONS: arbitrated}
    by_rule = np.where(seating.programme.calls_arbiter(kept, other), seating.arbitrated(2), seating.decided(kept, 2))
    unchanged = (kept == records.reads[seating.seat]) & (other == records.reads[1 - seating.seat])
    return np.where(unchanged, _effect(len(records), rows), by_rule)


def single(seating: Seating) -> np.ndarray:
    return seating.decided(seating.kept, 1)


def ai_reader(seating: Seating, vote: bool) -> np.ndarray:
    return np.where(seating.programme.calls_arbiter(seating.kept, vote), seating.arbitrated(1), single(seating))


def ai_check(seating: Seating, vote: bool) -> np.ndarray:
    return np.where(seating.kept == vote, single(seating), standard(seating))


def ai_arbiter(seating: Seating, vote: bool) -> np.ndarray:
    return seating.decided(np.where(seating.kept == seating.other, seating.kept, vote), 2)


def safety_net(seating: Seating) -> np.ndarray:
    usual = standard(seating)
    return np.where((usual[READER_RECALL] == 0) & (usual[ARBITRATIONS] == 0), seating.arbitrated(2), usual)


ROUTES: dict[str, Callable[[Seating], np.ndarray]] = {
    "clear": partial(ai_alone, vote=False),
    "recall": partial(ai_alone, vote=True),
    "standard": standard,
    "single": single,
    "ai_reader_no": partial(ai_reader, vote=False),
    "ai_reader_yes": partial(ai_reader, vote=True),
    "ai_check_no": partial(ai_check, vote=False),
    "ai_check_yes": partial(ai_check, vote=True),
    "ai_arbiter_no": partial(ai_arbiter, vote=False),
    "ai_arbiter_yes": partial(ai_arbiter, vote=True),
    "safety_net": safety_net,
}
REPLACEMENT = ("ai_reader_no", "ai_reader_yes")


def route_effects(routes: tuple[str, ...], programme: Programme, records: Records) -> np.ndarray:
    """The effect of each band's route with each reader who may be kept, (seats, bands, EFFECTS, patterns)."""
    seatings = [Seating.of(programme, records, seat) for seat in range(programme.seats)]
    return np.array([[ROUTES[route](seating) for route in routes] for seating in seatings])
