"""Where no pathway passes the rule: is the AI too weak, or are the data too few?"""

from collections.abc import Callable

import numpy as np
from scipy.special import bdtr

from doubleread.advice.answer import Answer
from doubleread.config.pathway import SEARCH_CONFIDENCE
from doubleread.facts import Fact
from doubleread.results.estimates import Estimates, Evidence, Option, Step, Today, Verdict
from doubleread.rule import SPENT, Rule
from doubleread.stats.intervals import Estimate, z_value

_POWER = 0.84  # the normal quantile of 80%
_BEYOND_REACH = 30_000  # cancers: more than any one programme can gather with one version of an AI


def roughly(count: float) -> int:
    """A count rounded up to two figures."""
    step = 10 ** max(int(np.log10(max(count, 1))) - 1, 1)
    return int(np.ceil(count / step) * step)


def _times_to_show(change: Estimate, floor: float, level: float) -> float:
    """How many times the data would lift its low limit to a `floor`, with 80% power. It narrows with their root."""
    reach = (change.value - change.low) * (1 + _POWER / z_value(level))
    return (reach / max(change.value - floor, 1e-9)) ** 2


def times_for_margins(evidence: Evidence, rule: Rule, level: float) -> float:
    return max(_times_to_show(getattr(evidence, measure), -margin, level) for measure, margin in rule.margins.items())


def times_more(evidence: Evidence, rule: Rule, level: float) -> float:
    """How many times the data would show what a promising pathway's estimates suggest.

    Both margins must hold, and one gain and one lead must be shown.
    """

    def for_one_of(sizes: dict[str, float]) -> float:
        gains = [(getattr(evidence, measure), size) for measure, size in sizes.items()]
        large = [gain for gain, size in gains if gain and gain.value >= size - 1e-9]
        return min((_times_to_show(gain, 0, level) for gain in large), default=0)

    return max(times_for_margins(evidence, rule, level), for_one_of(dict(rule.worthwhile)), for_one_of(rule.leads))


def cancers_to_confirm(margin: float, level: float) -> float:
    """The cancers in a test set that would keep a true loss of a quarter of the `margin` within it, with 80% power."""
    loss = margin / 4
    return float((z_value(level) * np.sqrt(margin) + _POWER * np.sqrt(loss)) / (margin - loss)) ** 2


def cancers_for_a_ladder(margin: float, level: float, at_least: float = 1) -> int:
    """The fewest cancers, from `at_least` on, with which a step that truly loses half of what is acceptable passes four
    times in five.
    """
    for cancers in range(int(at_least), _BEYOND_REACH, max(1, int(at_least) // 50)):
        lost = np.arange(int(SPENT * margin * cancers) + 1)
        passing = lost[bdtr(lost, cancers, margin) <= (1 - level) / 2]
        if len(passing) and bdtr(passing[-1], cancers, SPENT * margin / 2) >= 0.8:
            return cancers
    return max(int(at_least), _BEYOND_REACH)


def ladder_may_pass(steps: list[Step], rule: Rule, margin: float, level: float) -> bool:
    """Whether more data may show its first worthwhile step safe. Among few cancers, one or two losses say little."""
    first = next((step.evidence for step in steps if rule.judge(step.evidence).worthwhile), None)
    few = steps[0].effective_cancers < 2 * cancers_for_a_ladder(margin, level)
    if not first or rule.judge(first).safe:
        return False
    return (first.cancers.high if few else first.cancers.value) >= -rule.acceptable["cancers"]


def cancers_to_tune(margin: float) -> float:
    """The fewest cancers in a development set with which a search that loses none is sure of the `margin`."""
    return z_value(2 * SEARCH_CONFIDENCE - 1) ** 2 / margin


def shortfall(estimates: Estimates, tried: list[Option], rule_of: Callable[[Today], Rule], margin: float) -> Answer:
    """What is most to blame: the AI, the amount of data, or the settings. `margin` is that on sensitivity."""
    cancers, share, level = estimates.cancers, estimates.development_share, max(option.level for option in tried)
    if not margin:
        return Answer("no margin", [Fact("no_margin")])
    if (loss := estimates.easiest_loss) and loss.low > rule_of(estimates.today).margins["cancers"]:
        return Answer("too weak", [Fact("ai_too_weak", loss=loss.value)])

    def too_few(count: float, nearest: Option | None = None) -> Answer:
        needed = roughly(max(count, 1.2 * cancers))
        why = Fact("too_few", needed=needed, cancers=cancers)
        return Answer("too few", [why], runner_up=nearest, cancers_needed=needed)

    for ladder in (option for option in tried if option.steps):
        if ladder_may_pass(ladder.steps, rule_of(ladder.today), margin, estimates.level):
            return too_few(cancers_for_a_ladder(margin, estimates.level, 1.2 * cancers), ladder)

    enough = cancers_to_confirm(margin, level) / (1 - share)
    untuned = [option for option in tried if option.obstacle in (Verdict.NO_DEVELOPMENT, Verdict.LITTLE_DEVELOPMENT)]
    if untuned and share * max(cancers, enough) < cancers_to_tune(margin):
        return Answer("too few", [Fact("development_too_few", needed=roughly(cancers_to_tune(margin)))])

    judged = [(option, option.evidence, rule_of(option.today)) for option in tried if option.evidence]
    hopes = [
        (cancers * times_more(evidence, rule, option.level), option)
        for option, evidence, rule in judged
        if rule.promising(evidence) and not option.steps
    ]
    needed, nearest = min(hopes, key=lambda hope: hope[0], default=(np.inf, None))
    bolder_to_come = cancers < enough < needed and any(not option.human_sees_all for option in untuned)
    if needed < _BEYOND_REACH and not bolder_to_come:
        return too_few(needed, nearest)
    hopeless = judged and all(rule.surely_unsafe(evidence) for _, evidence, rule in judged)
    if not any(option.searched or len(option.steps) > 1 for option in tried) and (hopeless or cancers >= enough):
        return Answer("fixed", [Fact("only_stated_thresholds")])
    return too_few(enough) if cancers < enough else Answer("too weak", [Fact("too_weak_for_these")])
