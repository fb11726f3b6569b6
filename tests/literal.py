"""The route table, followed one episode at a time: the slow twin of the pathway engine."""

from collections import Counter

import numpy as np

COUNTS = ("tp", "fp", "human_reads", "arbitrations")


def recorded_arbiter(episode):
    if episode.recall_3 >= 0:
        return episode.recall_3
    return episode.final_recall if episode.arbitrated else None


def recorded_extra_read(episode):
    read = getattr(episode, "extra_read", -1)
    return read if read >= 0 and not episode.final_recall else None


def imputer_with_extra_reads(episodes, arbiter):
    """What the programme cleared goes by the extra reads, if its class has any."""
    by_extra, by_arbiter = imputer(episodes, arbiter, recorded_extra_read), imputer(episodes, arbiter)
    classes = {e.cancer for e in episodes if recorded_extra_read(e) is not None}
    return lambda e, other: (by_extra if not e.final_recall and e.cancer in classes else by_arbiter)(e, other)


def imputer(episodes, arbiter, decision_of=recorded_arbiter):
    """A function from an episode and the replaced reader's read to the imputed arbiter's chance of recall."""
    recorded = [(e, decision_of(e)) for e in episodes if decision_of(e) is not None]
    by_class, by_outcome = {}, {}
    for rates, field in ((by_class, "cancer"), (by_outcome, "outcome")):
        for key in {getattr(e, field) for e, _ in recorded}:
            alike = [(decision, e.weight) for e, decision in recorded if getattr(e, field) == key]
            rates[key] = sum(d * w for d, w in alike) / sum(w for _, w in alike)

    def impute(episode, other):
        if not isinstance(arbiter, str):
            return arbiter.cancer if episode.cancer else arbiter.no_cancer
        pooled = by_class.get(episode.cancer, other)
        named = {"other_reader": other, "always_recall": 1, "never_recall": 0, "pooled": pooled}
        return named.get(arbiter, by_outcome.get(episode.outcome, pooled))

    return impute


def follow(route, episode, kept, other, arbitration, impute):
    """The chance of recall, the first, second and extra reads, and the arbitrations."""
    if route.endswith("extra_read"):
        usual = "standard" if route == "extra_read" else "ai_check_yes"
        recall, reads, arbitrations = follow(usual, episode, kept, other, arbitration, impute)
        extra = impute(episode, 0) if recorded_extra_read(episode) is None else recorded_extra_read(episode)
        return (1, reads, arbitrations) if recall else (extra, reads + 1, arbitrations)
    vote, readers = int(route.endswith("_yes")), 1 + hasattr(episode, "recall_2")
    standard = episode.final_recall, readers, int(episode.arbitrated)
    arbiter = impute(episode, other) if recorded_arbiter(episode) is None else recorded_arbiter(episode)
    if route in ("clear", "recall"):
        return int(route == "recall"), 0, 0
    if route == "single":
        return kept, 1, 0
    if route == "single_arbitrated":
        return (arbiter, 1, 1) if kept else (0, 1, 0)
    if route.startswith("ai_reader") and arbitration == "none":
        return max(kept, vote), 1, 0
    if route.startswith("ai_reader"):
        called = (kept or vote) if arbitration == "any_recall" else kept != vote
        return (arbiter, 1, 1) if called else (kept, 1, 0)
    if route.startswith("ai_check"):
        return (kept, 1, 0) if kept == vote else standard
    if route.startswith("ai_arbiter"):
        return kept if kept == other else vote, 2, 0
    if route == "safety_net" and not episode.final_recall and not episode.arbitrated:
        return arbiter, readers, 1
    return standard


def replay(frame, routes, thresholds, arbiter, programme, impute=None, keys=COUNTS):
    episodes = list(frame.rename(columns={"score:ai": "score"}).itertuples())
    extra = any(route.endswith("extra_read") for route in routes)
    impute, totals = impute or (imputer_with_extra_reads if extra else imputer)(episodes, arbiter), Counter()
    for episode in episodes:
        band = sum(episode.score > threshold for threshold in thresholds)
        route = "standard" if np.isnan(episode.score) else routes[band]
        second = getattr(episode, "recall_2", episode.recall_1)
        seats = [(episode.recall_1, second), (second, episode.recall_1)]
        seats = seats[:1] if programme.kept_reader == "first" else seats
        for kept, other in seats:
            recall, reads, arbitrations = follow(route, episode, kept, other, programme.arbitration, impute)
            weight = episode.weight / len(seats)
            totals["tp" if episode.cancer else "fp"] += weight * recall
            if episode.cancer and not episode.final_recall:
                found = episode.outcome == "screen_detected" and recorded_extra_read(episode) == 1
                totals["confirmed" if found else "newly_flagged"] += weight * recall
            elif episode.outcome == "screen_detected":
                totals["lost"] += weight * (1 - recall)
            totals["human_reads"] += weight * (reads + arbitrations)
            totals["arbitrations"] += weight * arbitrations
    return np.array([totals[key] for key in keys], dtype=float)
