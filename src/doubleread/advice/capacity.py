"""Answer the question of a programme with too few hours: which option fits them, and loses the fewest cancers?"""

from collections.abc import Callable, Mapping

from doubleread.advice.answer import Answer, at_worst, evidence_of
from doubleread.advice.groups import checks_fact, veto_fact
from doubleread.config.settings import Recommend
from doubleread.facts import Fact
from doubleread.results.estimates import Estimates, Option, Today, Verdict
from doubleread.rule import Judgement, Rule


def _ladder_of(choice: Option, options: list[Option]) -> str | None:
    """For a step that was made to fit the hours, the name of its whole ladder."""
    ladders = (option for option in options if len(option.steps) > 1 and not option.for_capacity)
    alike = (way.name for way in ladders if (way.score, way.human_sees_all) == (choice.score, choice.human_sees_all))
    return next(alike, None) if choice.for_capacity else None


def capacity_answer(
    estimates: Estimates, judgements: Mapping[str, Judgement], rule_of: Callable[[Today], Rule], settings: Recommend
) -> Answer:
    """Among equal losses, the option that goes least far. An AI must have earned its place, as for any other choice."""
    assert settings.capacity
    if settings.capacity == 1:
        return Answer("fits today", [Fact("keep_pathway"), Fact("capacity_suffices")])
    fitting = [
        option
        for option in estimates.options
        if not option.obstacle and option.work_saved >= 1 - settings.capacity - 1e-9 and judgements[option.name].earned
    ]
    allowed = [option for option in fitting if option.human_sees_all or settings.ai_alone]
    if not allowed and estimates.obstacle:
        return Answer("enriched" if estimates.obstacle == Verdict.ENRICHED else "shifted", [Fact("keep_pathway")])
    if not allowed:
        return Answer("nothing fits", [Fact("nothing_fits", capacity=settings.capacity, ai_alone=bool(fitting))])

    def harm(option: Option) -> tuple[bool, float, float]:
        """Too many false recalls come last, whatever the cancers."""
        verdict, check, *_ = judgements[option.name]
        too_many_recalls = verdict == Verdict.UNSAFE and check is not None and check.measure == "spared"
        return too_many_recalls, round(max(-evidence_of(option).cancers.value, option.lost), 9), option.work_saved

    safe = [option for option in allowed if judgements[option.name].verdict == Verdict.PASSES]
    # At low steps hardly any score loses a cancer, so their losses there cannot tell the vendors apart.
    scores = {option.score for option in safe or allowed}
    leading = [option for option in safe or allowed if option.leader == option.score or option.leader not in scores]
    choice = min(leading or safe or allowed, key=harm)
    without_ai = next((option for option in allowed if not option.score and option is not choice), None)
    made_to_fit = {"for_capacity": choice.for_capacity, "ladder": _ladder_of(choice, estimates.options)}
    reason = [
        Fact("fits_capacity" if safe else "nothing_safe_fits", name=choice.name, capacity=settings.capacity),
        Fact("capacity_cost", lost=choice.lost, saved=choice.work_saved, **made_to_fit),
        *([Fact("capacity_without_ai", lost=without_ai.lost)] if without_ai else []),
        *(choice.facts if safe else [choice.facts[0], Fact("least_harmful", at_worst=at_worst(choice))]),
    ]
    rule = rule_of(choice.today)
    reason.append(veto_fact(choice, rule) if rule.vetoes_of(choice) else checks_fact(choice, rule, estimates))
    judgement = judgements[choice.name]._replace(verdict=Verdict.RECOMMENDED if safe else Verdict.LEAST_HARMFUL)
    return Answer("recommended" if safe else "least harmful", reason, choice, judgement, without_ai)
