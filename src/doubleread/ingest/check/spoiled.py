"""What can still be checked once some cells could not be read, so that all problems come in one go.

Such cells are blank by now. A check that would only find their blanks again is left out.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from doubleread.cohort import DECISIONS, GROUP, SCORE
from doubleread.config.source import FollowUp, Source
from doubleread.config.vocabulary import Analysis
from doubleread.ingest.parse.values import DEVELOPMENT, READ, WHERE, Values, is_missing

_READS = ("recall", "final_recall", "extra_read", "arbitrated", READ)
# The roles whose blanks each reason for exclusion counts.
_BEHIND = {
    "unknown_outcome": ("outcome", "client"),
    "missing_read": _READS,
    "no_final_decision": _READS,
    "missing_reader": ("reader",),
    "no_score": (SCORE,),
    "no_date": ("date",),
}
_DISPENSABLE = ("age", "device", "site", "score_version", GROUP)
_MOST_BLANK = 0.05


@dataclass(frozen=True)
class Spoiled:
    roles: Collection[str]

    def among(self, *starts: str) -> bool:
        return any(role.startswith(starts) for role in self.roles)

    def leave_enough(self, values: Values, source: Source) -> bool:
        """Whether the episodes are still what the user means, but for a few."""
        dated = source.development.before or isinstance(source.follow_up, FollowUp)
        needed = ["outcome", *DECISIONS[:2], *(["date"] if dated else []), *(["client"] if source.cancers else [])]
        if self.among(WHERE, DEVELOPMENT, READ, "side", "position", "attempt", "weight") or "recall" in self.roles:
            return False
        if any(role not in values and not role.startswith(("episode", *_DISPENSABLE)) for role in self.roles):
            return False
        blank = (is_missing(values[role][values["selected"]]) for role in needed if role in self.roles)
        return all(np.sum(rows) < _MOST_BLANK * len(rows) for rows in blank)

    @property
    def exclusions(self) -> list[str]:
        return [reason for reason, roles in _BEHIND.items() if self.among(*roles)]

    @property
    def decisions(self) -> bool:
        """Whether the later decisions are too doubtful to tell the rule of arbitration by."""
        return self.among("recall_3", "final_recall", "extra_read", "arbitrated")

    def analyses(self, running: Collection[Analysis]) -> list[Analysis]:
        """Those whose own columns were read."""
        of_the_ai = self.among(SCORE, "final_recall", "recall_3")
        return [name for name in running if not (of_the_ai if name in ("pathways", "scores") else self.among("reader"))]

    def settings(self, source: Source) -> Source:
        """The code that has no meaning yet may be that of the interval cancers, so follow-up cannot be judged."""
        doubtful = self.among("outcome", "date") or self.decisions
        return source.model_copy(update={"follow_up": "none"}) if doubtful else source
