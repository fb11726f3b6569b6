"""Signs that a cohort does not mean what its config says: some stop the run, and the rest become notes."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from doubleread.cohort import DECISIONS, NO_READ, SCORE, Cohort
from doubleread.cohort.versions import on_one_scale
from doubleread.config import limits
from doubleread.config.source import Source
from doubleread.config.vocabulary import Analysis
from doubleread.facts import Count, Fact, Name
from doubleread.ingest.check.calendar import look_at_calendar
from doubleread.ingest.check.follow_up import Fall, fall_in_missed
from doubleread.ingest.parse.cells import na_advice, or_missing
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.values import Values
from doubleread.ingest.spelling import MISSING_MARKS

_FEWEST_MISSED = 0.03
_FEWEST_RECALLED = 3
_MOST_CANCERS = 0.03  # of the episodes of a programme
_USUAL_INTERVAL = pd.DateOffset(years=2)
# Rows are alike by chance too, but then their number is divisible by 2, say, half of the time at most.
_FEWEST_KINDS, _DIVISIBLE_SHARE, _MOST_COPIES = 50, 0.8, 7
_SAME_DAY_SHARE = 0.2
# An AUC is near chance within this distance of 0.5, or within so many standard errors if that is more.
_NEAR, _STANDARD_ERRORS = 0.05, 2
_CODES_ADVICE = "Check that codes.recall and codes.outcome are not the wrong way round."


def missed_cancers(episodes: pd.DataFrame) -> np.ndarray:
    """Cancers that only follow-up can have found. A cleared screen-detected cancer is a contradiction, not one."""
    outcome = episodes["outcome"]
    later = outcome.isin(["interval", "next_round"])
    if "final_recall" not in episodes:
        return later.to_numpy()
    unrecalled = (episodes["final_recall"] == 0) | (
        (episodes["final_recall"] == NO_READ) & (episodes["recall_1"] == 0) & (episodes.get("recall_2", 0) == 0)
    )
    return (later | ((outcome == "cancer") & unrecalled)).to_numpy()


def _worse_than_chance(who: str, recall: np.ndarray, cancer: np.ndarray, deviations: float, advice: str) -> list[str]:
    """A stop if cancers are recalled less often than the rest, by more than so many standard errors."""
    cancers, others = int(cancer.sum()), int((~cancer).sum())
    if not cancers or not others:
        return []
    tpr, fpr, rate = (recall & cancer).sum() / cancers, (recall & ~cancer).sum() / others, recall.mean()
    if fpr - tpr <= deviations * np.sqrt(rate * (1 - rate) * (1 / cancers + 1 / others)):
        return []
    return [f"{who} recalled {tpr:.1%} of cancers and {fpr:.1%} of the rest, which is worse than chance. {advice}"]


def _reversed_decisions(cohort: Cohort) -> list[str]:
    episodes, cancer = cohort.episodes, cohort.episodes["cancer"].to_numpy()
    if not cohort.seats:
        if cohort.reads.empty:
            return []
        recall, truth = cohort.reads["recall"].to_numpy(), cancer[cohort.reads["episode"]]
        return _worse_than_chance("The readers", recall, truth, 0, _CODES_ADVICE)
    pooled = np.concatenate([episodes[seat] == 1 for seat in cohort.seats])
    if problems := _worse_than_chance("The readers", pooled, np.tile(cancer, len(cohort.seats)), 0, _CODES_ADVICE):
        return problems
    if pooled.mean() > 0.8 and cancer.mean() > 0.8:
        return [f"{cancer.mean():.0%} of episodes are cancers and {pooled.mean():.0%} of reads recall. {_CODES_ADVICE}"]
    for role in [role for role in DECISIONS if role in episodes]:
        decision = episodes[role].to_numpy()
        known = decision != NO_READ
        own_codes, own_lists = role not in cohort.seats, f"codes: {{{role}: {{recall: [VALUE], clear: [VALUE]}}}}"
        advice = (
            f"If it is coded in another way than the reads, set codes.{role}, as `{own_lists}`."
            if own_codes
            else _CODES_ADVICE
        )
        problems += _worse_than_chance(f"`{role}`", decision[known] == 1, cancer[known], 3, advice)
    return problems


class _Area(NamedTuple):
    name: str
    auc: float
    near_chance: bool
    constant: bool


def _areas(cohort: Cohort) -> Iterator[_Area]:
    episodes = on_one_scale(cohort).episodes
    usable, cancer = episodes["in_pathways"].to_numpy(), episodes["cancer"].to_numpy()
    for name in cohort.scores:
        score = episodes[SCORE + name].to_numpy()
        cancers, others = (np.sort(score[usable & side & ~np.isnan(score)]) for side in (cancer, ~cancer))
        if not len(cancers) or not len(others):
            continue
        beaten = np.searchsorted(others, cancers, "left") + np.searchsorted(others, cancers, "right")
        auc = beaten.mean() / (2 * len(others))
        error = np.sqrt((1 / len(cancers) + 1 / len(others)) / 12)
        near_chance = abs(auc - 0.5) <= max(_NEAR, _STANDARD_ERRORS * error)
        yield _Area(name, auc, near_chance, cancers[0] == cancers[-1] == others[0] == others[-1])


def _reversed_scores(cohort: Cohort, negated: Collection[str]) -> list[str]:
    """A score near chance is no stop if another does well, since that shows the outcomes to be read rightly."""
    areas, problems = list(_areas(cohort)), []
    another_does_well = any(area.auc > 0.5 and not area.near_chance for area in areas)
    for name, auc, near_chance, constant in areas:
        if constant:
            problems.append(f'The score "{name}" is the same for every episode. Map another column.')
        elif auc < 0.5 and not (near_chance and another_does_well):
            advice = (
                f"Take {name} out of `lower_is_suspicious`"
                if name in negated
                else f"If low scores are the suspicious ones, set `lower_is_suspicious: [{name}]`"
            )
            problems.append(
                f'The score "{name}" has an AUC of {auc:.2f}, which is worse than chance. {advice}; otherwise check '
                "codes.outcome and the episode ids."
            )
    return problems


def _too_little(cohort: Cohort, analyses: Collection[Analysis], tuned: bool) -> list[str]:
    episodes, cancer = cohort.episodes, cohort.episodes["cancer"].to_numpy()
    usable, development = episodes["in_pathways"].to_numpy() & cohort.scored, episodes["development"].to_numpy()
    sets = [("The cohort", cancer, "Check codes.outcome, `count_as_cancer` and `where`.")]
    for analysis in {"pairing", "audit"} & set(analyses):
        sets.append((f"The {analysis} analysis", cancer[cohort.reads["episode"]], "Check the reader columns."))
    if {"pathways", "scores"} & set(analyses):
        sets.append(("The test set", cancer[usable & ~development], "Check the scores and `development`."))
    if "pathways" in analyses and tuned:
        advice = "Change `development`; with `development: {share: 0}` there is none."
        sets.append(("The development set", cancer[usable & development], advice))
    for what, truth, advice in sets:
        if truth.all() or not truth.any():
            lacking = "episodes" if not len(truth) else "cancer-free episodes" if truth.any() else "cancers"
            return [f"{what} has no {lacking}. {advice}"]
    return []


def _beyond_limits(cohort: Cohort, analyses: Collection[Analysis]) -> list[str]:
    problems = [
        f'"{name}" has {levels:,} different values; the limit is {limits.SUBGROUP_LEVELS:,}. Group them, or leave '
        "the column out."
        for name, column in cohort.groupings.items()
        if (levels := len(cohort.episodes[column].cat.categories)) > limits.SUBGROUP_LEVELS
    ]
    readers = 0 if cohort.reads.empty else len(cohort.reads["reader"].cat.categories)
    if readers > limits.READERS:
        problems.append(f"There are {readers:,} readers; the limit is {limits.READERS:,}. Check the reader columns.")
    elif readers > limits.READERS_TO_PAIR and "pairing" in analyses:
        problems.append(
            f"There are {readers:,} readers; the limit for pairing is {limits.READERS_TO_PAIR:,}. Make a cohort of "
            "each region with `where`, or leave pairing out of `analyses`."
        )
    return problems


def repeated_rows(
    contents: np.ndarray, client: np.ndarray | None, date: np.ndarray | None, used: np.ndarray
) -> list[str]:
    """A stop if a file with no ids has several `used` rows to an episode. `contents` has a hash of each row."""
    advice = (
        "Map `episode`, with `side` if rows are breasts, or export one row for each episode. With no id of its own, an "
        "episode can go by `episode: [CLIENT_HEADER, DATE_HEADER]`."
    )
    contents = contents[used]
    if client is not None and date is not None:
        known = pd.DataFrame({"client": client, "date": date})[used & (client != BLANK) & ~np.isnan(date)]
        if (again := known.duplicated().sum()) > _SAME_DAY_SHARE * len(contents):
            return [f"{again:,} rows repeat the client and date of another, yet each counts as an episode. {advice}"]
    copies = np.unique(contents, return_counts=True)[1]
    divisible = max((copies % number == 0).mean() for number in range(2, _MOST_COPIES + 1)) if len(copies) else 0
    if len(copies) < _FEWEST_KINDS or divisible < _DIVISIBLE_SHARE:
        return []
    return [
        f"The rows are repeated: {len(contents):,} rows hold {len(copies):,} different ones, most often "
        f"{np.bincount(copies).argmax()} times each, yet each counts as an episode. {advice}"
    ]


def na_as_an_outcome(values: Values, header: str) -> list[str]:
    """A stop unless the reads show that the episodes whose outcome is `NA` are ordinary ones, lost to follow-up."""
    unknown = values["selected"] & (values["outcome"] == BLANK)
    sign = "so it looks like a code"
    if "recall_1" in values:
        recalled = int((unknown & ((values["recall_1"] == 1) | (values.get("recall_2", 0) == 1))).sum())
        if recalled < _FEWEST_RECALLED or 2 * recalled <= unknown.sum():
            return []
        sign = f"and a reader recalled {recalled:,} of them, {sign}"
    advice = na_advice(header, "codes.outcome")
    return [f'Column "{header}" has "NA" among abbreviations for {unknown.sum():,} episodes, {sign}. {advice}']


def misdated_screens(values: Values, header: str) -> list[str]:
    """A stop for dates of screening that cannot be meant."""
    return [
        f'Column "{header}": {finding.rows:,} episodes are {finding.sign} {or_missing(header)} Or leave those episodes '
        "out, by `where`."
        for finding in look_at_calendar(values["date"][values["selected"]])
    ]


def _too_recent(episodes: pd.DataFrame) -> list[str]:
    if "date" not in episodes or not (last := episodes["date"].max()) > pd.Timestamp.today() - _USUAL_INTERVAL:
        return []
    return [
        f"The last screen, in {last:%B %Y}, is under two years old, so its interval cancers cannot all have appeared, "
        "which overstates sensitivity. Set `follow_up: {until: YYYY-MM-DD, months: 24}`, with the last day for which "
        "outcomes are complete and the time between screens. If no outcome can still change, set `follow_up: complete`."
    ]


def _fall(episodes: pd.DataFrame) -> Fall | None:
    if "date" not in episodes:
        return None
    cancer = episodes["cancer"].to_numpy()
    return fall_in_missed(episodes["date"][cancer], missed_cancers(episodes)[cancer])


def _proposal(fall: Fall) -> str:
    found = f"`follow_up: {{until: {fall.setting.until}, months: {fall.setting.months}}}`"
    if np.isnan(fall.before):
        sign = "The share of cancers that were missed falls throughout"
        advice = (
            f"The dates fit {found}, under which no episode has full follow-up. Add earlier years or later outcomes."
        )
    else:
        sign = (
            f"The programme missed {fall.before:.1%} of the cancers screened up to {fall.setting.last_day}, and only "
            f"{fall.after:.1%} of the later ones"
        )
        advice = (
            f"To leave those episodes out, set {found}. That is estimated from the dates: correct `until` to the last "
            "day for which the registry is complete, and `months` to the time between screens."
        )
    return (
        f"{sign}. Their interval cancers seem not to have appeared yet, which overstates sensitivity. {advice} If the "
        "fall is real, set `follow_up: complete`."
    )


def stops(cohort: Cohort, analyses: Collection[Analysis], source: Source, tuned: bool) -> list[str]:
    """`tuned` says that thresholds are chosen on a development set."""
    if cohort.episodes.empty:
        return ["No episode is left after the exclusions. Check `where`, `follow_up`, `codes` and the columns."]
    reversed_decisions = _reversed_decisions(cohort)
    problems = _beyond_limits(cohort, analyses) + _too_little(cohort, analyses, tuned) + reversed_decisions
    if {"pathways", "scores"} & set(analyses):
        problems += _reversed_scores(cohort, source.lower_is_suspicious)
    if "pairing" in analyses and not cohort.seats and len(cohort.reads) and cohort.reads["episode"].is_unique:
        problems.append(
            "No episode has more than one read. For single reading, map `recall` as `recall_1` and `reader` as "
            "`reader_1`."
        )
    testable = cohort.seats and cohort.episodes["cancer"].any() and not reversed_decisions
    if testable and source.follow_up != "none" and not missed_cancers(cohort.episodes).any():
        problems.append(
            "The programme missed no cancer, so the extract seems to have no follow-up. Add the interval cancers, or "
            "set `follow_up: none`; sensitivities are then relative to the programme's own."
        )
    if source.follow_up is None and not reversed_decisions:
        problems += [_proposal(fall)] if (fall := _fall(cohort.episodes)) else _too_recent(cohort.episodes)
    return problems


def is_enriched(episodes: pd.DataFrame, source: Source) -> bool:
    weighted = episodes["weight"].min() < episodes["weight"].max()
    return bool(episodes["cancer"].mean() > _MOST_CANCERS and not weighted and not source.sample)


def _follow_up_notes(episodes: pd.DataFrame, source: Source) -> Iterator[Fact]:
    cancers, missed = episodes["cancer"].sum(), (missed_cancers(episodes) & episodes["cancer"]).sum()
    if source.follow_up == "none":
        if missed:
            yield Fact("data.missed_without_follow_up", missed=Count(missed))
    elif not missed:
        yield Fact("data.missed_not_counted")
    elif missed < _FEWEST_MISSED * cancers:
        yield Fact("data.few_missed", missed=Count(missed), cancers=Count(cancers))


def notes(cohort: Cohort, source: Source) -> Iterator[Fact]:
    """The signs that are too weak to stop a run."""
    if cohort.seats:
        yield from _follow_up_notes(cohort.episodes, source)
    if source.follow_up not in (None, "none") and (fall := _fall(cohort.episodes)):
        yield Fact("data.fall_in_missed", month=Name(f"{fall.setting.last_day:%B %Y}"))
    for area in _areas(cohort):
        if area.near_chance:
            yield Fact("data.score_near_chance", score=Name(area.name), auc=area.auc)
    if cohort.reads.empty:
        return
    readers = pd.Series(cohort.reads["reader"].cat.categories)
    folded = readers.str.casefold()
    for reader in readers[folded.isin(MISSING_MARKS)]:
        yield Fact("data.reader_like_a_blank", reader=Name(reader))
    if alike := folded.str.lstrip("0").duplicated(keep=False).sum():
        yield Fact("data.readers_spelled_alike", readers=Count(alike))
    if not cohort.seats and np.bincount(cohort.reads["episode"]).max() == 3:
        yield Fact("data.no_position")
