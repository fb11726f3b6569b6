"""What happened to each live episode, and whether that was its route. The routes say themselves what they can do."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ
from doubleread.pathways.records import Programme, Records
from doubleread.pathways.routes import ARBITRATIONS, EXTRA_READS, IMPUTED, READS, RECORDED_RECALLS, STANDARD, Route
from doubleread.stats.counting import distinct_rows


class Trace(NamedTuple):
    """What an episode leaves in the records, in order: 1, 0 or `NO_READ` for a step that was not taken."""

    first: int
    second: int
    arbiter: int
    extra: int
    final: int


def traces(route: Route, programme: Programme) -> set[Trace]:
    """Every one that a route can leave. One by lot can leave those of any of its parts."""
    if route.parts:
        return {trace for part, share in route.parts if share for trace in traces(part, programme)}

    def of_pattern(reads: np.ndarray, effect: np.ndarray) -> Iterator[Trace]:
        first, second = [*reads[: int(effect[READS] - effect[EXTRA_READS])], NO_READ, NO_READ][:2]
        for final in (0, 1) if effect[IMPUTED] else (int(effect[RECORDED_RECALLS].sum()),):
            extra = final if effect[EXTRA_READS] else NO_READ
            arbiter = NO_READ if not effect[ARBITRATIONS] else 0 if effect[EXTRA_READS] else final
            yield Trace(first, second, arbiter, extra, final)

    patterns = zip(Records.by_the_rule(programme).reads.T.astype(int), route.effect_in(programme).T, strict=True)
    return {trace for pattern in patterns for trace in of_pattern(*pattern)}


class Conduct(NamedTuple):
    """NaN where the records do not say. An episode is `unfinished` if it is on its route so far, with steps to come."""

    arbitrated: float
    recalled: float
    off_route: float
    unfinished: bool


def _agreed(values: set[int]) -> float:
    return float(values.pop()) if len(values) == 1 else np.nan


def _conduct(seen: Mapping[str, int], possible: set[Trace], usual: set[Trace]) -> Conduct:
    """`seen` has the steps that the file has columns for, and perhaps `arbitrated`."""
    steps = {step: value for step, value in seen.items() if step in Trace._fields}
    final, said = steps.get("final", NO_READ), seen.get("arbitrated", NO_READ)

    may_be_blank = ("final", "arbiter") if said == 1 and final != NO_READ else ("final",)

    def fits(trace: Trace, finished: bool) -> bool:
        return said in (NO_READ, trace.arbiter != NO_READ) and all(
            value == getattr(trace, step) or (value == NO_READ and (step in may_be_blank or not finished))
            for step, value in steps.items()
        )

    on_route = {trace for trace in possible if fits(trace, True)}
    unfinished = not on_route and final == NO_READ and any(fits(trace, False) for trace in possible)
    taken = on_route or {trace for trace in usual if fits(trace, True)}
    last = next((steps[step] for step in ("final", "extra", "arbiter") if steps.get(step, NO_READ) != NO_READ), None)
    recalled = _agreed({trace.final for trace in taken}) if last is None else float(last)
    if said != NO_READ or steps.get("arbiter", NO_READ) != NO_READ:
        arbitrated = float(said != 0)
    else:
        arbitrated = _agreed({trace.arbiter != NO_READ for trace in taken}) if taken else np.nan if unfinished else 0
    return Conduct(arbitrated, recalled, float(not on_route), unfinished)


def conduct(episodes: pd.DataFrame, band: np.ndarray, routes: tuple[Route, ...], programme: Programme) -> pd.DataFrame:
    """A row for each episode. A lone read counts as the first, in whichever column it stands."""
    roles = {"recall_1": "first", "recall_2": "second", "recall_3": "arbiter", "extra_read": "extra"}
    roles |= {"final_recall": "final", "arbitrated": "arbitrated"}
    seen = {step: episodes[role].to_numpy() for role, step in roles.items() if role in episodes}
    if "first" in seen and "second" in seen:
        lone = seen["first"] == NO_READ
        seen |= {
            "first": np.where(lone, seen["second"], seen["first"]),
            "second": np.where(lone, NO_READ, seen["second"]),
        }
    pattern, examples = distinct_rows([band, *(column - NO_READ for column in seen.values())])
    possible, usual = [traces(route, programme) for route in routes], traces(STANDARD, programme)
    found = [_conduct({step: int(seen[step][row]) for step in seen}, possible[band[row]], usual) for row in examples]
    return pd.DataFrame(found).iloc[pattern].set_axis(episodes.index)


def drawn_by_lot(episodes: pd.DataFrame, route: Route, programme: Programme) -> np.ndarray:
    """For a `route` by lot: 1 where an episode took its first part, 0 for its second, and NaN if the records fit both
    or neither.
    """
    band = np.zeros(len(episodes), np.int8)
    off_first, off_second = (conduct(episodes, band, (part,), programme)["off_route"] for part, _ in route.parts)
    return np.where(off_first != off_second, off_second, np.nan)
