"""What a replay cannot do: a pathway may make no sense in a programme, or a trial of it may have shown more."""

from collections.abc import Iterator

from doubleread.config.pathway import Pathway
from doubleread.facts import Fact
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import ARBITRATIONS, EXTRA_READS, READS, STANDARD, Route, Routes

_DOUBLE_READING = Programme("disagreements", "first")
# The routes that mark a pathway as like the one in each prospective study.
_TRIALS = {
    "masai": [("single", "standard"), ("single_arbitrated", "standard")],
    "screentrustcad": [("ai_reader_no", "ai_reader_yes")],
    "praim": [("standard", "safety_net")],
}
_LEARNT = ("modelled", "by_outcome", "pooled")


def is_offered(pathway: Pathway, programme: Programme, extra_reads: bool) -> bool:
    """A shipped pathway that is `only_for` some programmes is not mentioned to the others."""
    return {None: True, "single_reading": programme.readers == 1, "extra_read": extra_reads}[pathway.only_for]


def _needs_two_readers(route: Route) -> bool:
    effect = route.effect_in(_DOUBLE_READING)
    return route.replaces != "nobody" and bool((effect[READS] - effect[EXTRA_READS] > 1).any())


def _saves_nothing(route: Route, programme: Programme) -> bool:
    return route.replaces == "a reader" and bool((route.effect_in(programme) == STANDARD.effect_in(programme)).all())


def objections(pathway: Pathway, routes: Routes, programme: Programme, extra_reads: bool) -> Iterator[Fact]:
    """Why these routes cannot be replayed here, or would be today's reading under another name."""
    single, no_arbiter = programme.readers == 1, programme.arbitration == "none"
    unlearnt = no_arbiter and (pathway.arbiter in _LEARNT or (single and pathway.arbiter == "other_reader"))
    as_given = len(routes) == 1 or bool(pathway.thresholds and pathway.thresholds.score)
    for route in routes:
        if single and _needs_two_readers(route):
            yield Fact("needs_second_reader", route=route.name)
        elif single and not as_given and _saves_nothing(route, programme):
            yield Fact("no_read_to_save", route=route.name)
        elif unlearnt and route.effect_in(programme)[ARBITRATIONS].any():
            yield Fact("nobody_to_learn_from", route=route.name, extra_read=False)
        elif unlearnt and route.reads_extra and not extra_reads:
            yield Fact("nobody_to_learn_from", route=route.name, extra_read=True)


def like_a_trial(routes: Routes) -> list[Fact]:
    """What a prospective study found of a pathway with these routes, which records cannot show."""
    names = tuple(route.name for route in routes)
    return [Fact("like_a_trial", trial=trial) for trial, marks in _TRIALS.items() if names in marks]
