"""The exclusion flow: every episode that is left out is counted once, under the first reason that applies."""

from collections.abc import Collection

import numpy as np

from doubleread.cohort import Exclusion
from doubleread.config.source import Acceptable

MOST_EPISODES = 0.05
# A loss that falls on cancers distorts sensitivity long before it reaches 5% of episodes.
MOST_CANCERS = 0.10
_FEWEST_CANCERS = 10

REASONS: dict[Acceptable, tuple[str, str]] = {
    "unknown_outcome": ("Unknown outcome", "Fill in the outcomes, or keep the years with follow-up by `where`"),
    "missing_read": ("Missing read", "Fill in the reads"),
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

    def unasked(self, analysis: str, reason: Acceptable, episodes: np.ndarray) -> None:
        """Leave out `episodes` (a mask) because their records fall short."""
        line = self.asked(analysis, REASONS[reason][0], episodes)
        if line.episodes:
            self._unasked.append((reason, line))

    def problems(self, running: Collection[str], accepted: Collection[str]) -> list[str]:
        """A stop for each `running` analysis that would lose too much for reasons that are not `accepted`."""
        problems: dict[tuple[str, ...], str] = {}
        for analysis in running:
            unasked = [(reason, line) for reason, line in self._unasked if line.analysis in ("all", analysis)]
            kept = self.kept[analysis]
            episodes = int(kept.sum()) + sum(line.episodes for _, line in unasked)
            cancers = int((kept & self._cancer).sum()) + sum(line.cancers for _, line in unasked)
            lost = {reason: line for reason, line in unasked if reason not in accepted}
            lost_episodes = sum(line.episodes for line in lost.values())
            lost_cancers = sum(line.cancers for line in lost.values())
            too_many_cancers = lost_cancers >= _FEWEST_CANCERS and lost_cancers > MOST_CANCERS * cancers
            if lost_episodes > MOST_EPISODES * episodes or too_many_cancers:
                details = " ".join(f"{line.reason}: {line.episodes:,}. {REASONS[r][1]}." for r, line in lost.items())
                if len(running) > 1 and all(line.analysis == analysis for line in lost.values()):
                    details += f" Or leave {analysis} out of `analyses`."
                problems.setdefault(
                    tuple(lost),
                    f"{lost_episodes:,} of {episodes:,} episodes ({lost_episodes / episodes:.1%}), with "
                    f"{lost_cancers:,} of {cancers:,} cancers, would be left out of the {analysis} analysis. {details} "
                    f"To go on without them, set `accept_exclusions: [{', '.join([*accepted, *lost])}]`.",
                )
        return list(problems.values())
