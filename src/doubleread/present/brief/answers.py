"""A unit's answers in a board's words, from results that have been through `disclosure.shareable`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.brief.year import Year
from doubleread.results.loaded import CohortResults

# What the AI does in each route, as the answer's one sentence puts it. The other routes leave the reading much as it
# is.
_ACTIONS = {
    "clear": ("clear",),
    "one_reader": ("single", "single_arbitrated", "ai_check_no", "ai_reader_no", "ai_reader_yes"),
    "recall": ("recall",),
    "overrule": ("overruled",),
    "extra_check": ("safety_net", "extra_read", "ai_check_extra_read"),
    "second_reader": ("ai_check_yes",),
    "settle": ("ai_arbiter_no", "ai_arbiter_yes"),
}


@dataclass(frozen=True)
class Answers:
    results: CohortResults
    currency: str | None = None

    @cached_property
    def lead(self) -> str:
        """The question on pathways that the pages lead with."""
        choices = self.results.tables.get("choices")
        return "pathway" if choices is None else choices["question"][choices["leads"]].item()

    @cached_property
    def rows(self) -> dict[str, Any]:
        """The rows of `recommendation` by question, the `lead` first, but for any answer on a new version."""
        rows = list(self.results.tables.get("recommendation", pd.DataFrame()).itertuples())
        rows.sort(key=lambda row: (row.question != "switch", row.question != self.lead))
        return {row.question: row for row in rows}

    def detail(self, question: str) -> pd.Series:
        return self.results.tables["choices"].set_index("question").loc[question]

    def facts(self, question: str, *kinds: str) -> list[Fact]:
        """Those of these kinds in a question's reason."""
        return [fact for fact in self.rows[question].reason if fact.kind in kinds] if question in self.rows else []

    def year(self, name: str, analysis: str = "pathways") -> Year:
        return Year(self.results.tables["yearly"], analysis, name, self.currency)

    @cached_property
    def current(self) -> Year:
        """Today's reading. It has no figures if no pathway was tried."""
        return self.year("current")

    def chosen(self, question: str | None) -> Year | None:
        """None where the advice is to change nothing, or the question was not asked."""
        choice = self.rows[question].choice if question in self.rows else None
        if choice in (None, "random" if question == "pairing" else "current"):
            return None
        return self.year(str(choice), "pairing" if question == "pairing" else "pathways")

    def bands(self, name: str) -> pd.DataFrame:
        return self.results.tables["bands"][self.results.tables["bands"]["name"] == name]

    def score(self, name: str) -> str | None:
        return next(iter(self.bands(name)["score"].dropna()), None)

    @property
    def several_vendors(self) -> bool:
        return self.results.tables["verdicts"]["score"].nunique() > 1

    def _actions(self, name: str) -> Iterator[Fact]:
        bands, named = self.bands(name), False
        for action, routes in _ACTIONS.items():
            share = bands["share"][bands["acts_as"].isin(routes)].sum()
            if share and not (action == "one_reader" and self.results.info.single_reading):
                yield Fact("brief_action", action=action, share=share, first=not named)
                named = True

    def what_to_do(self, option: Year) -> Fact:
        """One sentence: what to do, and what it gains."""
        score = self.score(option.name)
        ai = Fact("brief_ai", score=score if self.several_vendors else None) if score else None
        return Fact("brief_do", ai=ai, actions=list(self._actions(option.name)), gains=option.gains(), per=option.per)

    def how_it_works(self, name: str) -> Fact:
        bands = self.bands(name)
        routes = bands["acts_as"].where(bands["band"] != "unscored", "unscored")
        fates = [
            [Fact("fate", route=route), share]
            for route, share in bands.groupby(routes, sort=False)["share"].sum().items()
        ]
        unseen = bands["acts_as"].isin(["clear", "recall"]).any()
        return Fact("brief_how", fates=fates, by_score=bool(self.score(name)), unseen=bool(unseen))

    def headline(self, question: str) -> Fact:
        """The answer to any question, in one sentence."""
        if question not in self.rows:
            single = question == "pairing" and self.results.info.single_reading
            return Fact("brief_not_asked", pairs=question == "pairing", single_reading=single)
        if question == "switch":
            return Fact("brief_switch", **self.facts(question, "switch")[0].fields)
        option = self.chosen(question)
        if question == "pairing":
            if option:
                on_cancers = self.facts(question, "change_pairs")[0].fields["goal"] == "cancers"
                gain = option.gain_in_cancers if on_cancers else option.gain_in_recalls
                return Fact("brief_change_pairs", gain=gain, per=option.per)
            return Fact("brief_keep_pairs")
        standing = self.detail(question)["standing"]
        if option:
            what = self.what_to_do(option)
            return what if standing == "recommended" else Fact("brief_least_harmful", what=what)
        person = question == "pathway_human_sees_all" and self.chosen("pathway") is not None
        if self.results.info.single_reading and question == "pathway_human_sees_all" and standing != "enriched":
            return Fact("brief_keep_single_reading") if person else self.headline("pathway")
        return Fact("brief_keep", standing=standing, several=self.several_vendors, person=person)
