"""The roles that only the values show, and the one layout that all the roles then make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doubleread.config.vocabulary import Arbitration
from doubleread.ingest.assemble.programme import doubts
from doubleread.ingest.parse.cells import MOST_QUOTED
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.starter.columns import Column, groups_of, share_repeated
from doubleread.ingest.starter.files import Files
from doubleread.ingest.starter.keys import FEW
from doubleread.ingest.starter.names import Roles, is_decision

_NO_SCORE = re.compile(
    r"dens|volum|dose|thick|force|press|bmi|weight|height|size|percent|area|\b(age|pd|vbd|mm|lat|lon)\b"
)
_PER_EPISODE = ("reader_1", "recall_1", "reader_2", "recall_2", "recall_3")
_DEVIATIONS = 4
_GOOD_AUC = 0.7


@dataclass(frozen=True)
class Layout:
    """`roles` has the likeliest column first. Those that are `inferred` have a header that does not say so."""

    roles: Roles
    inferred: list[Column]
    arbitration: Arbitration | None
    reversed_scores: list[Column]


def _go_together(some: np.ndarray, others: np.ndarray) -> bool:
    """The `others` are at least twice as common among `some` rows as among the rest, and clearly so."""
    if some.all() or not some.any():
        return False
    among, rest, overall = others[some].mean(), others[~some].mean(), others.mean()
    error = np.sqrt(overall * (1 - overall) * (1 / some.sum() + 1 / (~some).sum()))
    return bool(among > min(2 * rest, rest + 0.2) and among - rest > _DEVIATIONS * error)


def _area(score: Column, positive: np.ndarray) -> float:
    """The AUC, or 0.5 if it cannot be told from that."""
    if score.numbers is None:
        return 0.5
    values = score.per_row(score.numbers)
    cases, others = (np.sort(values[rows & ~np.isnan(values)]) for rows in (positive, ~positive))
    if not len(cases) or not len(others):
        return 0.5
    area = (np.searchsorted(others, cases, "left") + np.searchsorted(others, cases, "right")).mean() / (2 * len(others))
    return float(area) if abs(area - 0.5) > _DEVIATIONS * np.sqrt((1 / len(cases) + 1 / len(others)) / 12) else 0.5


def _two_ways(column: Column, like: Column) -> np.ndarray:
    """0 for the usual value, which is that of `like` if the two share their codes; 1 for the others."""
    usual = like.values[int(like.sizes.argmax())].as_py()
    names = column.values.to_pylist()
    place = names.index(usual) if column.keys <= like.keys and usual in names else column.sizes.argmax()
    return column.per_row(np.arange(len(column)) != place, BLANK).astype(np.int8)


class _Search:
    def __init__(self, files: Files) -> None:
        self.files, self.roles = files, {role: list(found) for role, found in files.roles.items()}
        self.inferred: list[Column] = []
        self._of_reads: list[Column] = []
        self.episodes = groups_of(files.main.key) if files.main.key else np.arange(files.main.size)

    @property
    def free(self) -> list[Column]:
        taken = [*self.files.main.key, *self._of_reads, *(column for found in self.roles.values() for column in found)]
        return [column for column in self.files.columns if column not in taken and len(column)]

    def infer(self, role: str, columns: Sequence[Column]) -> None:
        if columns:
            self.roles[role] = [*self.roles.get(role, []), *columns]
            self.inferred += columns

    def rename(self, role: str, new: str) -> None:
        if role in self.roles:
            self.roles.setdefault(new, []).extend(self.roles.pop(role))

    @property
    def flagged(self) -> np.ndarray | None:
        """The rows in which a reader did not say the usual thing."""
        reads = [self.roles[role][0] for role in ("recall_1", "recall_2", "recall") if role in self.roles]
        reads = [each for each in reads + self.roles.get("reads", []) if not each.continuous]
        if len(reads) > 2:
            return np.mean([each.unusual for each in reads], axis=0) > 0.5
        return np.any([each.unusual & each.filled for each in reads], axis=0) if reads else None

    def _per_read(self) -> None:
        roles, key = self.roles, self.files.main.key
        breasts = groups_of([*key, *roles.get("side", [])[:1]])
        changing = [each for each in self.free + roles.get("score", []) if each.share_varying(breasts) > 0]
        if "position" not in roles:
            seats = [each for each in changing if {"1", "2"} <= each.keys <= {"1", "2", "3"}]
            self.infer("position", [each for each in seats if share_repeated([*key, each]) < FEW][:1])
        # A score that differs between readers is their own.
        ratings = [each for each in roles.get("score", []) if each in changing]
        if "recall" not in roles:
            self.infer(
                "recall", [*(each for each in self.free if each in changing and is_decision(each)), *ratings][:1]
            )
        roles["score"] = [each for each in roles.get("score", []) if each not in ratings]
        self._of_reads = changing

    def rows_of_reads(self) -> None:
        """Reads have rows of their own if the reader changes within an episode."""
        roles = self.roles
        if "reads" in roles:
            others: Sequence[str] = (*_PER_EPISODE, "reader", "recall", "position", "final_recall", "arbitrated")
        elif any(roles[role][0].share_varying(self.episodes) > 0.5 for role in ("reader", "position") if role in roles):
            others = _PER_EPISODE
            self._per_read()
        else:
            others = ("reader", "recall", "position")
            if "recall_1" not in roles:
                roles["recall"] = [each for each in roles.get("recall", []) if each.filled.mean() > 0.9]
                roles = self.roles = {role: found for role, found in roles.items() if found}
            self.rename("recall", "final_recall" if "recall_1" in roles else "recall_1")
            if "recall_1" in roles and "recall_2" not in roles:
                self.rename("reader", "reader_1")
        self.roles = {role: found for role, found in roles.items() if role not in others and found}

    def unnamed_reads(self) -> None:
        """Columns with the same few codes, which mostly agree."""
        if self.roles.keys() & {"recall", "recall_1", "reads"}:
            return
        decisions = [each for each in self.free if is_decision(each) and len(each) > 1 and each.filled.mean() > 0.5]
        alike = [
            [each for each in decisions if each.keys == first.keys and _go_together(first.unusual, each.unusual)]
            for first in decisions
        ]
        reads = max(alike, key=len, default=[])
        if len(reads) > 3 and "outcome" in self.roles:
            self.infer("reads", reads)
        elif len(reads) > 1:
            self.infer("recall_1", reads[:1])
            self.infer("recall_2", reads[1:2])

    def later_decisions(self) -> None:
        """The arbiter's is filled where the readers differ, and the final one follows them where they agree."""
        if not {"recall_1", "recall_2"} <= self.roles.keys():
            return
        first, second = (self.roles[role][0].unusual for role in ("recall_1", "recall_2"))
        if "final_recall" in self.roles and self.roles["final_recall"][0].filled.mean() < 0.5:
            self.rename("final_recall", "recall_3")
        few = [each for each in self.free if 1 < len(each) <= max(3, len(self.roles["recall_1"][0]))]
        if "recall_3" not in self.roles and (first != second).any():
            fitting = [
                each
                for each in few
                if each.filled[first != second].mean() > 0.5 > 10 * each.filled[~first & ~second].mean()
            ]
            self.infer("recall_3", fitting[:1])
        if "final_recall" not in self.roles and (first & second).any():
            full = [each for each in few if each.filled.mean() > 1 - FEW]
            fitting = [
                each
                for each in full
                if each.unusual[first & second].mean() > 0.9 and each.unusual[~first & ~second].mean() < 0.001
            ]
            # One that is unusual in every disagreement may only say that there was an arbitration.
            self.infer("final_recall", sorted(fitting, key=lambda each: each.unusual.sum())[:1])

    def outcome(self) -> None:
        """Its unusual values go with recalls or high scores, and yet some were not recalled. The finest goes first."""
        if "outcome" in self.roles or self.files.registry:
            return
        flagged, scores = self.flagged, self.roles.get("score") or [each for each in self.free if each.continuous]
        fitting = [
            each
            for each in self.free
            if len(each) <= MOST_QUOTED
            and (
                _go_together(each.unusual, flagged)
                if flagged is not None
                else any(_area(score, each.unusual) > _GOOD_AUC for score in scores)
            )
        ]
        missed = {each: flagged is None or (each.unusual & ~flagged).any() for each in fitting}
        kinds = {each: len(each) + (not each.filled.all()) for each in fitting}
        self.infer("outcome", sorted(fitting, key=lambda each: (not missed[each], -kinds[each])))

    @property
    def suspicious(self) -> np.ndarray | None:
        outcome = self.roles.get("outcome", [])
        if outcome and outcome[0].unusual.mean() < 0.3:
            return outcome[0].unusual
        return self.flagged if self.files.diagnosed is None else self.files.diagnosed

    def scores(self) -> None:
        """Fractions, and any other measure that finds the cancers; but not one that is named as something else."""
        positive = self.suspicious
        if positive is None and "outcome" in self.roles:
            positive = self.roles["outcome"][0].unusual
        for column in self.free:
            if len(column) <= 5 or column.numbers is None or _NO_SCORE.search(column.words):
                continue
            low, high = np.nanquantile(column.numbers[np.isfinite(column.numbers)], [0.02, 0.98])
            area = 0.5 if positive is None or column.filled.mean() < 0.5 else _area(column, positive)
            if (column.continuous and low >= 0 and high <= 1) or max(area, 1 - area) > _GOOD_AUC:
                self.infer("score", [column])

    def arbitration(self) -> Arbitration | None:
        """The rule that the records show. Which of two codes is the recall does not matter for that."""
        names: list[str] = [role for role in ("recall_1", "recall_2", "recall_3", "final_recall") if role in self.roles]
        if "recall_2" not in names or "recall_1" not in names or any(len(self.roles[role][0]) > 3 for role in names):
            return None
        values = {role: _two_ways(self.roles[role][0], self.roles["recall_1"][0]) for role in names}
        # A third code, such as a technical recall, is left out.
        kept = np.all(
            [(each := self.roles[role][0]).per_row(each.sizes, 0) >= np.sort(each.sizes)[-2:][0] for role in names[:2]],
            axis=0,
        )
        if not doubts(values, None, kept)[0]:
            return None
        return "any_recall" if "recall_3" in names or doubts(values, "none", kept)[1] else "none"


def find_layout(files: Files) -> Layout:
    search = _Search(files)
    if files.registry:
        search.roles.pop("outcome", None)  # often the result of the screen, which its values will show
    search.rows_of_reads()
    search.unnamed_reads()
    search.later_decisions()
    search.outcome()
    search.scores()
    roles, positive = search.roles, search.suspicious
    if files.images is files.main:
        roles["score"] = [each for each in roles.get("score", []) if each not in files.main.image_scores]
    # With no second row to an episode, a side only says where a finding was.
    if (
        not files.main.key
        or share_repeated([*files.main.key, *roles.get("position", roles.get("reader", []))[:1]]) == 0
    ):
        roles.pop("side", None)
    for role in ("device", "site"):
        roles[role] = [
            each for each in roles.get(role, []) if len(each) > 1 and not each.share_varying(search.episodes)
        ]
    backwards = [
        each for each in roles.get("score", []) if positive is not None and _area(each, positive) < 1 - _GOOD_AUC
    ]
    return Layout(
        {role: found for role, found in roles.items() if found}, search.inferred, search.arbitration(), backwards
    )
