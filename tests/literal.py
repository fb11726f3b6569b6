"""The route table, followed one episode at a time: the slow twin of the pathway engine."""

from collections import Counter

import numpy as np

COUNTS = ("tp", "fp", "human_reads", "arbitrations")


def recorded_arbiter(episode):
    if episode.recall_3 >= 0:
        return episode.recall_3
    return episode.final_recall if episode.arbitrated else None


def imputer(episodes, arbiter):
    """A function from an episode and the replaced reader's read to the imputed arbiter's chance of recall."""
    recorded = [(e, recorded_arbiter(e)) for e in episodes if recorded_arbiter(e) is not None]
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
    """The chance of recall, the first and second reads, and the arbitrations."""
    vote = int(route.endswith("_yes"))
    standard = episode.final_recall, 2, int(episode.arbitrated)
    arbiter = impute(episode, other) if recorded_arbiter(episode) is None else recorded_arbiter(episode)
    if route in ("clear", "recall"):
        return int(route == "recall"), 0, 0
    if route == "single":
        return kept, 1, 0
    if route == "single_arbitrated":
        return (arbiter, 1, 1) if kept else (0, 1, 0)
    if route.startswith("ai_reader"):
        called = (kept or vote) if arbitration == "any_recall" else kept != vote
        return (arbiter, 1, 1) if called else (kept, 1, 0)
    if route.startswith("ai_check"):
        return (kept, 1, 0) if kept == vote else standard
    if route.startswith("ai_arbiter"):
        return kept if kept == other else vote, 2, 0
    if route == "safety_net" and not episode.final_recall and not episode.arbitrated:
        return arbiter, 2, 1
    return standard


def replay(frame, routes, thresholds, arbiter, programme, impute=None, keys=COUNTS):
    episodes = list(frame.rename(columns={"score:ai": "score"}).itertuples())
    impute, totals = impute or imputer(episodes, arbiter), Counter()
    for episode in episodes:
        band = sum(episode.score > threshold for threshold in thresholds)
        route = "standard" if np.isnan(episode.score) else routes[band]
        seats = [(episode.recall_1, episode.recall_2), (episode.recall_2, episode.recall_1)]
        seats = seats[:1] if programme.kept_reader == "first" else seats
        for kept, other in seats:
            recall, reads, arbitrations = follow(route, episode, kept, other, programme.arbitration, impute)
            weight = episode.weight / len(seats)
            totals["tp" if episode.cancer else "fp"] += weight * recall
            if episode.cancer and not episode.final_recall:
                totals["newly_flagged"] += weight * recall
            elif episode.outcome == "screen_detected":
                totals["lost"] += weight * (1 - recall)
            totals["human_reads"] += weight * (reads + arbitrations)
            totals["arbitrations"] += weight * arbitrations
    return np.array([totals[key] for key in keys], dtype=float)
