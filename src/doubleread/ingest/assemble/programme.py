"""The programme's own arbitrations (A) and final decisions (F)."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from doubleread.config.vocabulary import Arbitration, calls_arbiter
from doubleread.ingest.parse.codebook import BLANK

# Under `disagreements`, a few agreed recalls are still reviewed or overturned. More than this suggests `any_recall`.
_REVIEWED_SHARE = 0.5
_OVERTURNED_SHARE = 0.05
_FEWEST = 3
# No arbiter recalls this share of so many disagreements.
_UPHELD_SHARE, _FEWEST_UPHELD = 0.98, 30
_TRACES = {"recall_3": 0, "arbitrated": 1}  # the least value of each that records an arbitration

Decisions = Mapping[str, np.ndarray]


def rule_of(values: Decisions, stated: Arbitration | None) -> Arbitration:
    single = "recall_1" in values and "recall_2" not in values
    return stated or ("none" if single else "disagreements")


def _reads(values: Decisions) -> tuple[np.ndarray, np.ndarray]:
    """A lone reader stands in both seats."""
    return values["recall_1"], values.get("recall_2", values["recall_1"])


def _owed_to_extra_read(final: np.ndarray, by_rule: np.ndarray, extra: np.ndarray) -> np.ndarray:
    """The final recalls that the usual reading had cleared. Where only cleared episodes get an extra read, that is
    so even if the arbiter's own decision is not on record.
    """
    after_recalls = ((extra != BLANK) & (by_rule == 1)).any() or ((extra == 0) & (final == 1)).any()
    return (final == 1) & (extra == 1) & ((by_rule == 0) | (not after_recalls))


def decide(values: Decisions, rule: Arbitration, counts: Counter[str]) -> dict[str, np.ndarray]:
    """`arbitrated`, `recall_3` and `final_recall` of each episode; a decision that is not on record is `BLANK`.

    The final decision is that of the usual reading, before any extra read.
    """
    first, second = _reads(values)
    third = values.get("recall_3", np.full(len(first), BLANK, np.int8))
    arbitrated = calls_arbiter(rule, first == 1, second == 1)
    if "arbitrated" in values:
        blank = values["arbitrated"] == BLANK
        counts["arbitration_taken_from_rule"] += int((blank & arbitrated & values["selected"]).sum())
        arbitrated = np.where(blank, arbitrated, values["arbitrated"] == 1)
    disagreement = np.int8(1 if rule == "none" else BLANK)
    by_rule = np.where(arbitrated, third, np.where(first == second, first, disagreement))
    final = values.get("final_recall", by_rule)
    if "extra_read" in values:
        owed = _owed_to_extra_read(final, by_rule, values["extra_read"])
        counts["final_recalls_owed_to_the_extra_read"] += int((owed & values["selected"]).sum())
        final = np.where(owed, np.int8(0), final)
    return {"arbitrated": arbitrated, "recall_3": third, "final_recall": final}


def _many(some: int, total: int, share: float) -> bool:
    return some >= _FEWEST and some > share * total


def _signs_of_any_recall(values: Decisions, kept: np.ndarray) -> str | None:
    """What in the records suggests that agreed recalls go to arbitration too, if anything does."""
    both = kept & (values["recall_1"] == 1) & (values["recall_2"] == 1)
    recorded = {role: values[role][both] for role in ("recall_3", "arbitrated", "final_recall") if role in values}
    nothing = np.full(total := int(both.sum()), BLANK)
    third = recorded.get("recall_3", nothing)
    reviewed = int(((third != BLANK) | (recorded.get("arbitrated", nothing) == 1)).sum())
    overturned = int((recorded.get("final_recall", third) == 0).sum())
    if _many(reviewed, total, _REVIEWED_SHARE):
        return f"{reviewed:,} of the {total:,} episodes that both readers recalled went to an arbiter"
    if _many(overturned, total, _OVERTURNED_SHARE):
        return f"{overturned:,} of the {total:,} episodes that both readers recalled were cleared in the end"
    return None


def _signs_of_no_arbiter(values: Decisions, kept: np.ndarray) -> str | None:
    split = kept & (values["recall_1"] != values["recall_2"])
    on_record = any((values[role][split] >= least).any() for role, least in _TRACES.items() if role in values)
    if on_record or "final_recall" not in values:
        return None
    total, recalled = int(split.sum()), int((values["final_recall"][split] == 1).sum())
    if total >= _FEWEST_UPHELD and recalled >= _UPHELD_SHARE * total:
        return f"{recalled:,} of the {total:,} episodes on which the readers disagreed were recalled"
    return None


def _signs_of_an_arbiter(values: Decisions, kept: np.ndarray) -> str | None:
    flagged = kept & (np.maximum(*_reads(values)) == 1)
    total, nothing = int(flagged.sum()), np.full(len(kept), BLANK)
    overturned = int((values.get("final_recall", values.get("recall_3", nothing))[flagged] == 0).sum())
    if _many(overturned, total, _OVERTURNED_SHARE):
        return f"{overturned:,} of the {total:,} episodes that a reader flagged were cleared in the end"
    return None


def _signs_of_a_second_reader(values: Decisions, kept: np.ndarray) -> str | None:
    if "final_recall" not in values:
        return None
    recalled = kept & (values["final_recall"] == 1) & (values.get("extra_read", BLANK) != 1)
    total, unflagged = int(recalled.sum()), int((values["recall_1"][recalled] == 0).sum())
    if _many(unflagged, total, _OVERTURNED_SHARE):
        return f"{unflagged:,} of the {total:,} episodes that were recalled had been cleared by the reader"
    return None


def doubts(values: Decisions, stated: Arbitration | None, kept: np.ndarray) -> tuple[list[str], list[str]]:
    """Problems and notes, where the recorded decisions do not fit the rule. A `stated` rule gets only a note."""
    rule = rule_of(values, stated)
    if "recall_2" not in values:
        sign = _signs_of_an_arbiter(values, kept) or _signs_of_a_second_reader(values, kept)
        said = "one reader decides"
        advice = "more than one reader. Map `recall_2`, or set `programme: {arbitration: none}` if there is one"
    elif rule == "none":
        sign, said, advice = _signs_of_an_arbiter(values, kept), "any flag is a recall", ""
    elif sign := _signs_of_no_arbiter(values, kept):
        said = "an arbiter decides"
        advice = "that any flag is a recall. Set `programme: {arbitration: none}`, or else to disagreements"
    else:
        sign = _signs_of_any_recall(values, kept) if rule == "disagreements" else None
        said = "only disagreements are arbitrated"
        advice = "that any recall is arbitrated. Set `programme: {arbitration: any_recall}`, or else to disagreements"
    if not sign:
        return [], []
    return (
        ([], [f"The config says that {said}, yet {sign}."]) if stated else ([f"{sign}, which suggests {advice}."], [])
    )
