"""Complete the draft of a lock with what is expected of it and where it came from, and write it as YAML."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
import yaml

from doubleread.cohort import Cohort
from doubleread.cohort.versions import cohort_with_version_of, version_is_unassigned
from doubleread.config.base import suggestion
from doubleread.config.lock_file import Expected, Figure, Lock, Origin, Rate, Rates
from doubleread.config.pathway import Pathway
from doubleread.errors import InputError
from doubleread.monitoring.expected import BY_LOT, DETECTED, RECALLED, UNSCORED, Estimator, by_level, chances, variation
from doubleread.monitoring.groups import by_group, personal_episodes
from doubleread.monitoring.validation import accuracy, replayed_accuracy
from doubleread.pathways.engine import replay
from doubleread.pathways.fingerprint import fingerprint
from doubleread.pathways.locked import GROUPINGS, key_of, place_of, strata_of, thresholds_for, with_stand_in
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import routes_named
from doubleread.pathways.sample import Sample
from doubleread.pathways.tuning import Tuned
from doubleread.results.estimates import Verdict
from doubleread.scores.thresholds import Scores
from doubleread.stats.intervals import effective_size, wilson
from doubleread.words import route_label


@dataclass(frozen=True)
class Run:
    """A finished run of one cohort. `tuned` is what `save_drafts` wrote, and `origin` the config's part."""

    cohort: Cohort
    tables: Mapping[str, pd.DataFrame]
    tuned: dict[str, Any]
    origin: dict[str, Any]

    @property
    def people(self) -> list[str]:
        """Of the device and the version, those whose levels are people."""
        return [grouping for grouping in GROUPINGS if grouping in self.cohort.info.personal_groupings]

    @property
    def episodes(self) -> pd.DataFrame:
        """Those of the pathways, less any grouping whose levels are people."""
        episodes = self.cohort.episodes[self.cohort.episodes["in_pathways"]].drop(columns=self.people)
        return episodes.assign(development=episodes["development"] & self.tuned["split"])

    def step(self, name: str, share: float | None) -> pd.Series:
        """A row of the table `ladder`, with its `place`: the highest step within this `share`, or else the run's."""
        if name not in self.tuned["steps"]:
            ladders = ", ".join(self.tuned["steps"]) or "none"
            raise InputError(f"--share chooses a step of a ladder, and {name} is not one. This run's are: {ladders}.")
        ladder = self.tables["ladder"]
        steps = ladder[ladder["name"] == name].reset_index(drop=True).reset_index(names="place")
        if share is None:
            thresholds = [step["thresholds"] for step in self.tuned["steps"][name]]
            return steps.loc[thresholds.index(self.tuned["drafts"][name]["thresholds"])]
        within = steps[steps["share"] <= share + 1e-9]
        if within.empty:
            raise InputError(f"The lowest step of {name} has a share of {steps['share'][0]:g}. Raise --share.")
        return within.loc[within["share"].idxmax()]

    def draft(self, name: str, share: float | None = None) -> Lock:
        """With a `share`, a ladder stands at that `step`, and not at the run's."""
        drafts, verdicts = self.tuned["drafts"], self.tables["verdicts"].set_index("name")["verdict"]
        if name in drafts:
            place = None if share is None else self.step(name, share)["place"]
            return Lock.model_validate(drafts[name] | ({} if place is None else self.tuned["steps"][name][place]))
        if name in verdicts:
            raise InputError(f"{name} has no thresholds to lock: {verdicts[name]}. See the table pathway_notes.")
        if vendors := [tried for tried in drafts if tried.partition("@")[0] == name]:
            raise InputError(f"{name} was tried with several scores. Name one of: {', '.join(vendors)}.")
        raise InputError(f'The run of {self.cohort.info.name} has no pathway "{name}". {suggestion(name, drafts)}')


def _without_people(draft: Lock, people: list[str]) -> Lock:
    """A column of readers or clients that was mapped as a device names nobody here."""
    unnamed = [entry.model_copy(update=dict.fromkeys(people)) for entry in draft.thresholds]
    merged = {place_of(entry): entry for entry in unnamed}
    if any(merged[place_of(entry)].scores != entry.scores for entry in unnamed):
        raise InputError(
            f"The thresholds differ by `{people[0]}`, whose levels look like people, and a lock names no person. Map "
            "the right column, or none, and run again."
        )
    return draft.model_copy(update={"thresholds": list(merged.values())})


def _as_tried(draft: Lock, episodes: pd.DataFrame, scores: Scores) -> Lock:
    """A search gives thresholds to every pair of a device and a version, also to those that never occurred."""
    strata = strata_of(episodes)
    occurring = {tuple(map(key_of, strata[number])) for number in np.unique(scores.stratum[~np.isnan(scores.score)])}
    return draft.model_copy(update={"thresholds": [row for row in draft.thresholds if place_of(row) in occurring]})


def _doubt(figure: Figure, weight: np.ndarray, level: float) -> float:
    """The part of an interval's reach that the number of episodes does not explain."""
    low, high = wilson(figure.value, effective_size(weight), level)
    return float(np.sqrt(max((figure.high - figure.low) ** 2 - (high - low) ** 2, 0)) / 2)


def _by_device(cohort: Cohort, episodes: pd.DataFrame, chance: pd.DataFrame, estimator: Estimator) -> Iterator[Rates]:
    """For all the episodes, for each device, and for each of its score versions if there are several."""
    weight, devices = episodes["weight"].to_numpy(), ["device"] if "device" in episodes else []
    yield Rates(rates=estimator.rates(chance, weight, part=False))
    groupings = [(devices, chance)] if devices else []
    has_versions = "score_version" in episodes and UNSCORED in chance
    if has_versions and episodes["score_version"][chance[UNSCORED].to_numpy() == 0].nunique() > 1:
        groupings.append(([*devices, "score_version"], chance.drop(columns=UNSCORED)))  # those record no version
    for columns, counted in groupings:
        personal = personal_episodes(cohort, episodes[columns])
        for stratum, rates in by_level(episodes[columns], counted, weight, personal, estimator):
            if rates:
                yield Rates(**stratum, rates=rates)


def _expected(run: Run, lock: Lock, episodes: pd.DataFrame, scores: Scores) -> Expected:
    """Rates are of the episodes that the run judged the pathway on. How they vary is taken from all the months."""
    assumed, level, least = lock.assumptions, run.tuned["level"], run.origin["min_count"]
    pathway = Pathway.model_validate({"routes": lock.routes, "arbiter": assumed.arbiter})
    tuned = Tuned(
        pathway, routes_named(lock.routes, lock.by_lot), lock.score, assumed.found_share, thresholds_for(lock, episodes)
    )
    sample = Sample.of(episodes, Programme(assumed.arbitration, assumed.kept_reader), run.tuned["device_min_episodes"])
    # Nobody outside has the scores. Another pathway gets other noise, so that two locks cannot be subtracted.
    private = scores.score if lock.score else sample.pattern
    secret = sha256(private.tobytes() + repr((lock.routes, lock.by_lot or lock.thresholds)).encode()).digest()
    on_all, rng = lock.pathway in run.tuned["on_all"], np.random.default_rng(int.from_bytes(secret))
    replayed = replay(sample, {"locked": tuned.plan(scores)}, run.tuned["replicates"] if on_all else 0, rng, level)
    chance = chances(replayed, "locked", ~np.isnan(scores.score)).drop(columns=[] if lock.score else [UNSCORED])
    figures = replayed_accuracy(replayed, "locked") if on_all else accuracy(run.tables["pathways"], lock.pathway)
    episodes = episodes.assign(development=False) if on_all else episodes
    test = ~episodes["development"].to_numpy()
    doubt = {metric: _doubt(figures[metric], sample.weight[test], level) for metric in (RECALLED, DETECTED)}
    estimator = Estimator(level, least, secret, doubt)
    rates = list(_by_device(run.cohort, episodes[test], chance[test], estimator))
    if lock.by_lot is not None:
        rates[0].rates[BY_LOT] = Rate(value=lock.by_lot, low=lock.by_lot, high=lock.by_lot)
    expected = Expected(
        level=level, accuracy=figures, by_device=rates, variation=variation(episodes, chance, scores.stratum)
    )
    groupings = by_group(run.cohort, episodes, chance, scores.stratum, expected, estimator)
    return expected.model_copy(update={"by_group": groupings or None})


def _origin(run: Run, verdict: str, episodes: pd.DataFrame, software: Mapping[str, str]) -> Origin:
    info, cancers = run.cohort.info, int(episodes["cancer"].sum())
    dates = episodes["date"].dropna() if "date" in episodes else pd.Series()
    return Origin(
        cohort=info.name,
        synthetic=info.synthetic,
        enriched=info.enriched,
        episodes=len(episodes),
        cancers=cancers if cancers >= run.origin["min_count"] else None,
        months=[f"{dates.min():%Y-%m}", f"{dates.max():%Y-%m}"] if len(dates) else [],
        verdict=verdict,
        recommended=verdict == Verdict.RECOMMENDED,
        locked_on=date.today(),
        files=run.origin["digests"],
        software=dict(software),
    )


def make_lock(run: Run, name: str, software: Mapping[str, str], share: float | None = None) -> Lock:
    """A pathway that was locked before keeps its thresholds, and the fingerprint of the episodes that chose them."""
    draft, verdict = run.draft(name, share), run.tables["verdicts"].set_index("name")["verdict"][name]
    if ["switch", name] in run.tables["choices"][["question", "choice"]].to_numpy().tolist():
        verdict = Verdict.RECOMMENDED.value
    if share is not None and draft != run.draft(name):
        verdict = run.step(name, share)["verdict"]
    if draft.score and version_is_unassigned(run.cohort):
        raise InputError(
            f"One column is the `score_version` of several scores, so the lock could give {draft.score} another's "
            f"version. Under `columns`, write `score_version: {{{draft.score}: HEADER}}` if it is this score's, or "
            "name there the scores whose it is. Then run again."
        )
    run = replace(run, cohort=cohort_with_version_of(run.cohort, draft.score))
    lock = _without_people(draft, run.people)
    episodes = run.episodes if lock.score else with_stand_in(run.episodes)
    scores, locked_before = Scores.of(episodes, lock.score), name in run.tuned["as_locked"]
    if len(lock.routes) > 1 and not locked_before:
        lock = _as_tried(lock, episodes, scores)
    rest = {
        "lower_is_suspicious": lock.score in run.origin["negated"],
        "expected": _expected(run, lock, episodes, scores),
        "origin": _origin(run, verdict, episodes, software),
        "chosen_on": lock.chosen_on or fingerprint(episodes, lock.score),
    }
    return lock.model_copy(update=rest)


def _comments(lock: Lock) -> Iterator[str]:
    yield "A locked pathway, written by `doubleread lock`. Use it as `pathways: {NAME: {locked: THIS FILE}}`."
    if lock.score:
        yield "Routes go from the lowest scores up, and a score on a threshold is in the lower band:"
        yield from (f"  band {number}: {route_label(route)}" for number, route in enumerate(lock.routes, 1))
        yield "An episode with no score, or from a device or version that is not listed, is read as today."
    else:
        yield "It uses no AI."
    if lock.by_lot is not None:
        yield f"A lot draws {lock.by_lot:.1%} of the episodes for its route. The rest are read as today."
    if lock.lower_is_suspicious:
        yield "Low scores are suspicious, so the thresholds apply to the score times -1."
    if lock.origin and lock.origin.synthetic:
        yield "It was made from SYNTHETIC data, and describes no real programme."


def as_yaml(lock: Lock) -> str:
    header = "".join(f"# {comment}\n" for comment in _comments(lock))
    content = lock.model_dump(exclude_none=True, exclude=None if lock.score else {"score", "lower_is_suspicious"})
    return header + yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
