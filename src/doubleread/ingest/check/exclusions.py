"""The exclusion flow: every episode that is left out is counted once, under the first reason that applies."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from doubleread.cohort import SCORE, Exclusion
from doubleread.config.source import Acceptable, FollowUp, Source
from doubleread.config.vocabulary import Analysis
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.dates import only_years
from doubleread.ingest.parse.values import Values

MOST_EPISODES = 0.05
# A loss that falls on cancers distorts sensitivity long before it reaches 5% of episodes.
MOST_CANCERS = 0.10
_FEWEST_CANCERS = 10
# An AI fails on some episodes, and more often on cancers. Beyond these shares, a join is likelier to have failed.
_MOST_UNSCORED, _MOST_UNSCORED_CANCERS = 0.2, 0.5
_TO_NEW_YEARS_EVE = 183  # days from 1 July

REASONS: dict[Acceptable, tuple[str, str]] = {
    "unknown_outcome": ("Unknown outcome", "Fill in the outcomes, or keep the years with follow-up by `where`"),
    "missing_read": ("Missing read", "Fill in the reads; under single reading, map the one as `recall_1`"),
    "missing_reader": ("Reader not identified", "Fill in the readers"),
    "same_reader": ("Same reader twice", "Check the reader columns"),
    "no_score": ("No AI score", "Check that the scores are complete and that their episode ids match"),
    "no_final_decision": (
        "No final decision",
        "Check `programme.arbitration`; a column that is filled only after arbitration is `recall_3`",
    ),
    "no_date": ("No date to split by", "Fill in the dates"),
}


class Flow:
    """`kept[analysis]` marks the episodes still in. All lines for `all` come before those of an analysis."""

    def __init__(self, cancer: np.ndarray) -> None:
        self.kept = {"all": np.ones(len(cancer), bool)}
        self.lines: list[Exclusion] = []
        self._cancer = cancer
        self._unasked: list[tuple[Acceptable, Exclusion]] = []

    def asked(self, analysis: str, reason: str, episodes: np.ndarray) -> Exclusion:
        """Leave out `episodes` (a mask) because the config says so."""
        kept = self.kept.get(analysis, self.kept["all"])
        going = kept & episodes
        self.kept[analysis] = kept & ~episodes
        line = Exclusion(analysis, reason, int(going.sum()), int((going & self._cancer).sum()))
        if line.episodes:
            self.lines.append(line)
        return line

    def unasked(self, analysis: str, reason: Acceptable, episodes: np.ndarray, label: str = "") -> None:
        """Leave out `episodes` (a mask) because their records fall short."""
        line = self.asked(analysis, label or REASONS[reason][0], episodes)
        if line.episodes:
            self._unasked.append((reason, line))

    def problems(self, running: Collection[Analysis], accepted: Collection[str], known: Collection[str]) -> list[str]:
        """A stop for each `running` analysis that would lose too much for reasons that are not `accepted`.

        The reasons that are `known` follow from a problem that is reported already.
        """
        problems: dict[tuple[str, ...], str] = {}
        # The scores are judged on the episodes of the pathways.
        of_readers = "audit" if "audit" in running else "pairing"
        names = {"pairing": of_readers, "pathways": "pathways" if "pathways" in running else "scores"}
        names = {lines: name for lines, name in names.items() if name in running}
        for analysis, name in names.items():
            unasked = [(reason, line) for reason, line in self._unasked if line.analysis in ("all", analysis)]
            kept = self.kept.get(analysis, self.kept["all"])
            episodes = int(kept.sum()) + sum(line.episodes for _, line in unasked)
            cancers = int((kept & self._cancer).sum()) + sum(line.cancers for _, line in unasked)
            lost = {reason: line for reason, line in unasked if reason not in (*accepted, *known)}
            lost_episodes = sum(line.episodes for line in lost.values())
            lost_cancers = sum(line.cancers for line in lost.values())
            too_many_cancers = lost_cancers >= _FEWEST_CANCERS and lost_cancers > MOST_CANCERS * cancers
            if lost_episodes > MOST_EPISODES * episodes or too_many_cancers:
                details = " ".join(f"{line.reason}: {line.episodes:,}. {REASONS[r][1]}." for r, line in lost.items())
                if len(names) > 1 and all(line.analysis == analysis for line in lost.values()):
                    others = [other for other in running if (other == of_readers) != (analysis == "pairing")]
                    details += f" Or leave {name} out, with `analyses: [{', '.join(others)}]`."
                problems.setdefault(
                    tuple(lost),
                    f"{lost_episodes:,} of {episodes:,} episodes ({lost_episodes / episodes:.1%}), with "
                    f"{lost_cancers:,} of {cancers:,} cancers, would be left out of the {name} analysis. {details} "
                    f"To go on without them, set `accept_exclusions: [{', '.join([*accepted, *lost])}]`.",
                )
        return list(problems.values())


def usable_reads(
    reads: Values, flow: Flow, accepted: Collection[str], counts: Counter[str]
) -> tuple[Values, list[str]]:
    """A reader study's reads with a reader and a decision. An episode goes only if it has no such read."""
    kept = flow.kept["all"][reads["episode"]]
    short = {"missing_read": reads["recall"] == BLANK, "missing_reader": reads["reader"] == BLANK}
    short["missing_reader"] &= ~short["missing_read"]
    lost = {reason: int((kept & rows).sum()) for reason, rows in short.items()}
    technical = kept & (reads["recall"] == EXCLUDED)
    counts.update(reads_without_decision=lost["missing_read"], reads_without_reader=lost["missing_reader"])
    counts.update(reads_excluded_by_code=int(technical.sum()))
    usable = kept & ~technical & ~short["missing_read"] & ~short["missing_reader"]
    unread = np.bincount(reads["episode"][usable], minlength=len(flow.kept["all"])) == 0
    flow.asked("pairing", "No usable read", unread)

    unasked = {reason: count for reason, count in lost.items() if count and reason not in accepted}
    problems = []
    if sum(unasked.values()) > MOST_EPISODES * kept.sum():
        problems.append(
            f"{sum(unasked.values()):,} of {kept.sum():,} reads have no decision or no reader. Fill them in or, to go "
            f"on without them, set `accept_exclusions: [{', '.join([*accepted, *unasked])}]`."
        )
    return {role: column[usable] for role, column in reads.items()}, problems


def unscored(values: Values) -> np.ndarray:
    return np.logical_or.reduce([np.isnan(column) for role, column in values.items() if role.startswith(SCORE)])


def too_many_unscored(values: Values, accepted: Collection[str]) -> list[str]:
    """A stop if more of the pathways' episodes lack a score than an AI's own failures explain."""
    kept, cancer = values["in_pathways"], values["cancer"]
    lacking = kept & unscored(values)
    episodes, cancers, all_cancers = int(lacking.sum()), int((lacking & cancer).sum()), int((kept & cancer).sum())
    too_many_cancers = cancers >= _FEWEST_CANCERS and cancers > _MOST_UNSCORED_CANCERS * all_cancers
    if "no_score" in accepted or not (episodes > _MOST_UNSCORED * kept.sum() or too_many_cancers):
        return []
    return [
        f"{episodes:,} of {kept.sum():,} episodes ({episodes / kept.sum():.1%}), with {cancers:,} of {all_cancers:,} "
        f"cancers, have no AI score. {REASONS['no_score'][1]}. If the AI failed on them, set `accept_exclusions: "
        f"[{', '.join([*accepted, 'no_score'])}]`, and they go the standard way. If it was never run on them, set "
        "`unscored: exclude` as well."
    ]


def exclude(values: Values, possible: Collection[Analysis], running: Collection[Analysis], source: Source) -> Flow:
    flow = Flow(values["cancer"])
    flow.asked("all", "Not selected by `where`", ~values["selected"])
    if isinstance(source.follow_up, FollowUp):
        last_day = np.datetime64(source.follow_up.last_day, "D").astype(int)
        latest = values["date"] + _TO_NEW_YEARS_EVE * only_years(values["date"])
        flow.asked("all", "Too recent for full follow-up", latest > last_day)
        flow.unasked("all", "no_date", np.isnan(values["date"]), "No date to judge follow-up by")
    flow.asked("all", "Outcome excluded by its code", values["outcome"] == EXCLUDED)
    reads = [values[role] for role in ("recall_1", "recall_2") if role in values]
    if reads:
        flow.asked("all", "Technical recall or other excluded read", (reads[0] == EXCLUDED) | (reads[-1] == EXCLUDED))
    flow.unasked("all", "unknown_outcome", values["outcome"] == BLANK)
    if reads:
        flow.unasked("all", "missing_read", (reads[0] == BLANK) | (reads[-1] == BLANK))
    if "reader_1" in values:
        last = values.get("reader_2", values["reader_1"])
        flow.unasked("pairing", "missing_reader", (values["reader_1"] == BLANK) | (last == BLANK))
    if "reader_2" in values:
        flow.unasked("pairing", "same_reader", values["reader_1"] == values["reader_2"])
    if "pathways" in running:
        flow.asked("pathways", "Final decision excluded by its code", values["final_recall"] == EXCLUDED)
        flow.unasked("pathways", "no_final_decision", values["final_recall"] == BLANK)
    if "scores" in possible:
        if "pathways" not in possible or source.unscored == "exclude":
            flow.unasked("pathways", "no_score", unscored(values))
        if source.development.before:
            flow.unasked("pathways", "no_date", np.isnan(values["date"]))
    return flow
