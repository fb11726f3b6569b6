"""The programme's own arbitrations (A) and final decisions (F)."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from doubleread.config.vocabulary import Arbitration
from doubleread.ingest.parse.codebook import BLANK

# Under `disagreements`, a few agreed recalls are still reviewed or overturned. More than this suggests `any_recall`.
_REVIEWED_SHARE = 0.5
_OVERTURNED_SHARE = 0.05
_FEWEST = 3


def decide(values: Mapping[str, np.ndarray], rule: Arbitration, counts: Counter[str]) -> dict[str, np.ndarray]:
    """`arbitrated`, `recall_3` and `final_recall` of each episode; a decision that is not on record is `BLANK`."""
    first, second = values["recall_1"], values["recall_2"]
    third = values.get("recall_3", np.full(len(first), BLANK, np.int8))
    arbitrated = first != second if rule == "disagreements" else (first == 1) | (second == 1)
    if "arbitrated" in values:
        blank = values["arbitrated"] == BLANK
        counts["arbitration_taken_from_rule"] += int((blank & arbitrated & values["selected"]).sum())
        arbitrated = np.where(blank, arbitrated, values["arbitrated"] == 1)
    final = values.get("final_recall")
    if final is None:
        final = np.where(arbitrated, third, np.where(first == second, first, np.int8(BLANK)))
    return {"arbitrated": arbitrated, "recall_3": third, "final_recall": final}


def signs_of_any_recall(values: Mapping[str, np.ndarray], kept: np.ndarray) -> str | None:
    """What in the records suggests that agreed recalls go to arbitration too, if anything does."""
    both = kept & (values["recall_1"] == 1) & (values["recall_2"] == 1)
    recorded = {role: values[role][both] for role in ("recall_3", "arbitrated", "final_recall") if role in values}
    nothing = np.full(total := int(both.sum()), BLANK)
    third = recorded.get("recall_3", nothing)
    reviewed = int(((third != BLANK) | (recorded.get("arbitrated", nothing) == 1)).sum())
    overturned = int((recorded.get("final_recall", third) == 0).sum())
    if reviewed >= _FEWEST and reviewed > _REVIEWED_SHARE * total:
        return f"{reviewed:,} of the {total:,} episodes that both readers recalled went to an arbiter"
    if overturned >= _FEWEST and overturned > _OVERTURNED_SHARE * total:
        return f"{overturned:,} of the {total:,} episodes that both readers recalled were cleared in the end"
    return None
