"""Answer the two questions on where an AI should go, each with one pathway or with `current`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from doubleread.advice import reasons
from doubleread.advice.choice import Choice
from doubleread.advice.criteria import Criteria, preference, shown
from doubleread.advice.evidence import FALSE_RECALLS, READS, Evidence, Today, gain, weigh
from doubleread.advice.shortfall import cancers_to_confirm, cancers_to_tune, easiest_loss, times_more
from doubleread.advice.vendors import Rival, Vendors
from doubleread.advice.weak_spots import weak_spots
from doubleread.config.settings import Worthwhile
from doubleread.pathways.engine import CURRENT
from doubleread.pathways.judging import Judged
from doubleread.pathways.locked import REUSED, without_thresholds
from doubleread.pathways.metrics import FOUND
from doubleread.pathways.tuning import SKIPPED, UNSURE, Tuned
from doubleread.results.tables import Tables, table_of

# Each question, whether a human must see every episode, and the words for its pathways.
QUESTIONS = {
    "pathway": (False, "pathway"),
    "pathway_human_sees_all": (True, "pathway in which a human sees every episode"),
}
_KEEP = "Keep the current pathway."
_NO_HELP = "By the estimates, more data would not help."
_RETUNED = " That count is for its present thresholds. More data would move them, so far fewer may do."
_BEYOND_REACH = 30_000  # cancers: more than any one programme can gather with one version of an AI


def _as_the_papers(tuned: Tuned) -> bool:
    return tuned.found_share == 1 or tuned.pathway.arbiter == "by_outcome"


def _human_sees_all(tuned: Tuned) -> bool:
    return all(route.human_sees_all for route in tuned.routes)


class Decision(NamedTuple):
    """A choice with the `sentences` of its reason, and the facts in them that go to the table `choices`."""

    choice: str
    standing: str
    sentences: list[str]
    runner_up: str | None = None
    close: bool = False
    unearned: bool = False
    cancers_needed: float | None = None
    weak_spots: str | None = None


def _keep(standing: str, *sentences: str) -> Decision:
    return Decision(CURRENT, standing, [_KEEP, *sentences])


@dataclass
class Adviser:
    judged: Judged
    sizes: Worthwhile

    def __post_init__(self) -> None:
        cohort, replayed, rules = self.judged.cohort, self.judged.replayed, self.judged.rules
        self.scores = [score for score in cohort.scores if score not in cohort.info.score_shifts]
        tuned = {
            name: each for name, each in self.judged.tuned.items() if each.score in self.scores and not each.objection
        }
        self.tried = {name: each for name, each in tuned.items() if not (_as_the_papers(each) or each.reused)}
        self.evidence, self.level = weigh(replayed, [name for name in self.tried if name in replayed.plans], rules)
        self.today = today = Today.of(replayed)
        false_recalls = today.others * rules.specificity_margin(1 - today.false_recalls / today.others)
        margins = rules.margins.sensitivity * today.cancers / today.found, false_recalls / today.false_recalls
        self.criteria, self._vendors = Criteria(*margins, self.sizes), Vendors(self.judged, self.scores)
        self.rivals: dict[str, tuple[str, list[Rival]]] = {}

    def _compare_vendors(self, name: str) -> tuple[str, list[Rival]]:
        if len(self.scores) < 2 or not self.tried[name].uses_ai:
            return self.tried[name].score, []
        if name not in self.rivals:
            self.rivals[name] = self._vendors.compare(name)
        return self.rivals[name]

    def _told_apart(self, one: str, other: str) -> bool:
        """Whether either has a shown and worthwhile lead over the other."""
        today, sizes, courses = self.today, self.sizes, [self.judged.replayed.course(each) for each in (one, other)]
        measures = (FOUND, today.found, sizes.cancers), (FALSE_RECALLS, today.false_recalls, sizes.false_recalls)
        return any(
            shown(gain(first, second, metric, self.judged.replayed.level, now), size)
            for first, second in (courses, courses[::-1])
            for metric, now, size in (*measures, (READS, today.reads, sizes.reads))
        )

    def _use(self, name: str, qualified: list[Evidence]) -> Decision:
        judged, (leader, rivals) = self.judged, self._compare_vendors(name)
        groups = {group: judged.test[column] for group, column in judged.cohort.groupings.items()}
        spots = weak_spots(judged.replayed.course(name), judged.sample.weight, groups, judged.replayed.level)
        caution, others = [*reasons.weak_spots(spots)], [each.name for each in qualified if each.name != name]
        close = next((other for other in others if not self._told_apart(name, other)), None)
        sentences = [
            f"Use {name}. {reasons.route_shares(judged, name)} {reasons.effects(judged, name, self.level)}",
            reasons.assumption(judged, name),
            *caution,
            *[f"The runner-up, {close}, cannot be told apart from it by any worthwhile amount."] * bool(close),
            *reasons.vendors(leader, rivals, any(self.tried[each.name].score == leader for each in qualified)),
            f"The {judged.replayed.level:.0%} intervals allow for all {len(self.evidence)} that were tried."
            if len(self.evidence) > 1
            else f"The intervals are {judged.replayed.level:.0%}, and no other pathway was a candidate.",
        ]
        runner_up = close or next(iter(others), None)
        return Decision(name, "recommended", sentences, runner_up, bool(close), weak_spots=" ".join(caution) or None)

    @cached_property
    def _easiest_loss(self) -> tuple[float, float]:
        """The estimate and the lower limit, for the best of the scores."""
        least, level = self.judged.tuner.device_min_episodes, self.judged.replayed.level
        losses = [easiest_loss(self.judged.cohort, score, self.sizes.reads, least, level) for score in self.scores]
        return min(each.value for each in losses), min(each.low for each in losses)

    def _shortfall(self, tried: list[Tuned], evidence: list[Evidence], what: str) -> Decision:
        """What is most to blame where nothing qualifies: the AI, the amount of data, or the settings."""
        judged, criteria, margin = self.judged, self.criteria, self.judged.rules.margins.sensitivity
        episodes = judged.cohort.episodes[["cancer", "development"]][judged.cohort.episodes["in_pathways"]]
        cancers, share = episodes["cancer"].sum(), episodes["development"].mean()
        none = f"no {what} is shown to be safe, worthwhile and owed to the AI."
        if not margin:
            return _keep(
                "no margin", f"The margin on cancers is 0, and no data can show that none would be lost: {none}"
            )
        loss, least_loss = self._easiest_loss
        if least_loss > criteria.cancer_margin:
            lowest = f"Clearing even its lowest {self.sizes.reads:.0%} of scores loses {loss:.1%} of the cancers found."
            return _keep("too weak", f"The AI is too weak: {none} {lowest}")

        def too_few(count: float, *rest: str) -> Decision:
            more = reasons.roughly(max(count, 1.2 * cancers))
            why = f"The data are too few: {none} Roughly {more:,} cancers would settle it; the data hold {cancers:,}."
            return _keep("too few", why, *rest)._replace(cancers_needed=more)

        enough, untuned = cancers_to_confirm(margin, self.level) / (1 - share), (SKIPPED, UNSURE)
        if any(each.obstacle in untuned for each in tried) and share * max(cancers, enough) < cancers_to_tune(margin):
            return _keep(
                "too few",
                f"The development data are too few: {none} To choose thresholds takes at least "
                f"{reasons.roughly(cancers_to_tune(margin)):,} cancers there. Enlarge `development`, or state the "
                "thresholds as scores.",
            )
        needed = {
            each: cancers * times_more(each, criteria, self.level) for each in evidence if criteria.promising(each)
        }
        nearest = min(needed, key=needed.__getitem__, default=None)
        more_to_try = cancers < enough and any(each.obstacle in untuned and not _human_sees_all(each) for each in tried)
        if nearest and needed[nearest] < _BEYOND_REACH and not (more_to_try and enough < needed[nearest]):
            retuned = _RETUNED * self.tried[nearest.name].pathway.searched
            why = f"The nearest is {nearest.name}: {reasons.estimates(nearest)}.{retuned}"
            return too_few(needed[nearest], why)._replace(runner_up=nearest.name)
        hopeless = evidence and all(map(criteria.surely_unsafe, evidence))
        if not any(each.pathway.searched for each in tried) and (hopeless or cancers >= enough):
            return _keep("fixed", f"Only pathways with no thresholds to search for were tried: {none} {_NO_HELP}")
        if cancers < enough:
            return too_few(enough)
        return _keep("too weak", f"The AI is too weak for what was tried: {none} {_NO_HELP}")

    def _why_not(self, tried: dict[str, Tuned], evidence: list[Evidence], what: str) -> Decision:
        """Its `runner_up` is the pathway that came nearest."""
        decision, criteria = self._shortfall(list(tried.values()), evidence, what), self.criteria
        if unearned := [each for each in evidence if criteria.safe(each) and criteria.worthwhile(each)]:
            best = max(unearned, key=preference)
            decision.sentences.append(
                f"{best.name} is safe and worthwhile ({reasons.estimates(best)}), but the same routes with shuffled "
                "scores are not shown to do clearly worse: that gain may be had without buying an AI."
            )
        nearest = decision.runner_up or (max(evidence, key=criteria.nearness).name if evidence else None)
        return decision._replace(runner_up=nearest, unearned=bool(unearned))

    def _withheld(self) -> Iterator[str]:
        info = self.judged.cohort.info
        if info.enriched:
            yield "The sample looks enriched with cancers, so it cannot tell what a programme would see."
            yield "Map `weight`, or set `sample: consecutive` if these are all the episodes of a period."
        for score, month in info.score_shifts.items():
            yield f'The score "{score}" shifts around {month}, so no one threshold suits it. Map `score_version`.'
        for name, each in self.judged.tuned.items():
            if each.reused:
                yield f"The locked pathway {name} {REUSED}"
            lock = each.pathway.locked
            if lock and (unknown := without_thresholds(lock, self.judged.test, each.score)):
                yield f"The lock of {name} has no thresholds for {', '.join(unknown)}: those are read as today."

    def _decide(self, human: bool, what: str) -> Decision:
        tried = {name: each for name, each in self.tried.items() if _human_sees_all(each) or not human}
        evidence = sorted((each for each in self.evidence if each.name in tried), key=preference, reverse=True)
        qualified = [each for each in evidence if self.criteria.met(each)]
        if self.judged.cohort.info.enriched or not self.scores:
            return _keep("enriched" if self.judged.cohort.info.enriched else "shifted")
        if not tried and any(
            each.reused and (_human_sees_all(each) or not human) for each in self.judged.tuned.values()
        ):
            return Decision(CURRENT, "reused", ["No pathway is recommended on these episodes."])
        if not tried:
            papers = any(map(_as_the_papers, self.judged.tuned.values()))
            aside = ", but for any under the papers' assumptions, which are never recommended" * papers
            return _keep("untried", f"No {what} was tried{aside}.")
        if not qualified:
            if evidence:
                self._compare_vendors(max(evidence, key=self.criteria.promising).name)
            return self._why_not(tried, evidence, what)
        leader, rivals = self._compare_vendors(qualified[0].name)
        leading = {name: each for name, each in tried.items() if each.score == leader}
        # A stronger score gets bolder thresholds, which fail more often. That is no ground for buying a weaker one.
        weaker = {rival.score for rival in rivals if rival.weaker and leading}
        left = [each for each in qualified if tried[each.name].score not in weaker]
        if not left:
            own = [each for each in evidence if each.name in leading]
            decision = self._why_not(leading, own, what.replace("pathway", f'pathway with "{leader}"'))
            decision.sentences.append(reasons.held_back(qualified[0], tried[qualified[0].name].score, leader))
            return decision
        return self._use(next((each.name for each in left if each.name in leading), left[0].name), left)

    def answer(self, question: str) -> Decision:
        decision = self._decide(*QUESTIONS[question])
        return decision._replace(sentences=[*decision.sentences, *self._withheld()])


def recommend_pathways(judged: Judged, sizes: Worthwhile) -> Tables:
    """`pathway_choice`, with `choices`, the `evidence` on each candidate and the comparison of `vendors`."""
    adviser = Adviser(judged, sizes)
    decisions, criteria = {question: adviser.answer(question) for question in QUESTIONS}, adviser.criteria
    choices = [Choice(question, each.choice, " ".join(each.sentences)) for question, each in decisions.items()]
    margins = {"cancer_margin": criteria.cancer_margin, "recall_margin": criteria.recall_margin}
    standing = (criteria.safe, criteria.worthwhile, criteria.earned)
    evidence = [
        (
            each.name,
            _human_sees_all(adviser.tried[each.name]),
            *(met(each) for met in standing),
            *chain(*each[1:]),
            adviser.level,
        )
        for each in adviser.evidence
        if not judged.cohort.info.enriched
    ]
    vendors = [
        (name, leader, rival.score, metric, *change)
        for name, (leader, rivals) in adviser.rivals.items()
        for rival in rivals
        for metric, change in ((FOUND.name, rival.cancers), (FALSE_RECALLS.name, rival.false_recalls))
    ]
    return {
        "pathway_choice": table_of("recommendation", choices),
        "choices": table_of("choices", ({"question": q} | each._asdict() | margins for q, each in decisions.items())),
        "evidence": table_of("evidence", evidence),
        "vendors": table_of("vendors", vendors),
    }
