"""The sentences of a recommendation on pathways. They decide nothing."""

from collections.abc import Iterable, Iterator

import numpy as np

from doubleread.advice.evidence import FALSE_RECALLS, READS, Evidence, Today, gain
from doubleread.advice.vendors import Rival
from doubleread.advice.weak_spots import WeakSpot
from doubleread.pathways.inference import Estimate
from doubleread.pathways.judging import Judged
from doubleread.pathways.metrics import GAINED, LOST, Metric
from doubleread.pathways.routes import IMPUTED
from doubleread.results.wording import listed, signed

_MOST_SPOTS = 3


def counted(estimate: Estimate, digits: int = 0) -> str:
    value, low, high = (signed(each, digits) for each in estimate)
    return f"{value} ({low} to {high})"


def roughly(count: float) -> str:
    """Rounded up to two figures."""
    step = 10 ** max(int(np.log10(max(count, 1))) - 1, 1)
    return f"{np.ceil(count / step) * step:,.0f}"


def route_shares(judged: Judged, name: str) -> str:
    plan = judged.replayed.plans[name]
    shares: dict[str, float] = {}
    for route, weight in zip(plan.routes, np.bincount(plan.bands[0], judged.sample.weight), strict=False):
        shares[route.label] = shares.get(route.label, 0) + weight / judged.sample.weight.sum()
    ways = (
        f"{label[0].lower()}{label[1:]} ({share:.{int(share < 0.095)}%})" for label, share in shares.items() if share
    )
    return f"From the lowest scores up: {'; '.join(ways)}."


def effects(judged: Judged, name: str, level: float) -> str:
    own, now, today = judged.replayed.course(name), judged.replayed.current, Today.of(judged.replayed)

    def change(metric: Metric) -> Estimate:
        value, *ends = (metric.direction * each for each in gain(own, now, metric, level, 1))
        return Estimate(value, *sorted(ends))

    lost, gained = ("{:,.1f} ({:,.1f} to {:,.1f})".format(*np.maximum(change(each), 0)) for each in (LOST, GAINED))
    false, reads = change(FALSE_RECALLS), change(READS)
    share = signed(100 * reads.value / today.reads, 0)
    return (
        f"In the test set's {today.cancers + today.others:,.0f} episodes, where {today.found:,.0f} cancers were found: "
        f"cancers lost {lost}, cancers gained {gained}, false recalls {counted(false)} on today's "
        f"{today.false_recalls:,.0f}, and human reads {counted(reads)}, or {share}%."
    )


def assumption(judged: Judged, name: str) -> str:
    """The one that the result leans on most."""
    own, rules = judged.replayed.course(name), judged.rules
    imputed = own.effects[0, IMPUTED].sum() / own.totals.episodes[0]
    parts = ["that readers read as they do today once an AI is in use"]
    if GAINED(own.totals)[0]:
        parts.insert(
            0,
            f"that assessment would find {own.found_share:.0%} of the missed cancers that it newly flags (it is also "
            f"safe at {rules.cautious(own):.0%})",
        )
    if imputed:
        parts.insert(
            0,
            f"a modelled arbiter for the {imputed:.1%} of episodes on which none was asked (it is also safe with that "
            "arbiter's odds of recall halved or doubled)",
        )
    main, *others = parts
    also = f" It also assumes {listed(others)}." if others else ""
    unknown = "" if judged.cohort.info.follow_up else " With no follow-up, the cancers that were missed are unknown."
    return f"The main assumption is {main}.{also}{unknown}"


def vendors(leader: str, rivals: Iterable[Rival], named: str) -> Iterator[str]:
    """Where the pathway operates, on all the data. `named` is the score of the pathway that the reason is about."""
    for rival in rivals:
        both = f"cancers found {counted(rival.cancers, 1)} and false recalls {counted(rival.false_recalls)}"
        standing = "does better than" if rival.behind else "cannot be told apart on cancers from"
        yield f'On all the data, with these routes and shares, "{leader}" {standing} "{rival.score}": {both}.'
    if named != leader:
        yield f'But no pathway with "{leader}" met the criteria at its own thresholds.'


def weak_spots(spots: Iterable[WeakSpot]) -> Iterator[str]:
    """They name no figure, since a level's counts may be too small to share."""
    worst = sorted(spots, key=lambda spot: (spot.measure != "cancers", -spot.harm))
    where = [f'on {spot.measure} where "{spot.group}" is "{spot.level}"' for spot in worst[:_MOST_SPOTS]]
    if where:
        more = [f"in {len(worst) - _MOST_SPOTS} more of the table subgroups"] * (len(worst) > _MOST_SPOTS)
        yield f"Take care: it does clearly worse than elsewhere {listed(where + more)}, even allowing for their number."


def estimates(each: Evidence) -> str:
    """As changes in percent of today's, at the worse end of the arbiter's range."""
    cancers, spared = (100 * np.array(own) for own in (each.cancers, each.spared))
    found, false = counted(Estimate(*cancers), 1), counted(Estimate(*-spared[[0, 2, 1]]))
    reads = signed(-100 * each.reads.value, 0)
    return f"in percent of today's, cancers found {found}, false recalls {false} and reads {reads}"
