"""Where no pathway qualifies: is the AI too weak, or are the data too few?"""

import numpy as np

from doubleread.advice.criteria import Criteria
from doubleread.advice.evidence import Evidence
from doubleread.cohort import Cohort
from doubleread.pathways.inference import Estimate
from doubleread.pathways.tuning import CONFIDENCE
from doubleread.scores.thresholds import Lookup, Scores
from doubleread.stats.intervals import effective_size, wilson, z_value

_POWER = 0.84  # the normal quantile of 80%


def easiest_loss(cohort: Cohort, score: str, share: float, least: int, level: float) -> Estimate:
    """The share of the recalled cancers with a score among the lowest `share` of the non-cancers', in all the data.

    No use of an AI asks less of it than to clear those, so one that loses too many there is too weak for any.
    """
    episodes = cohort.episodes[cohort.episodes["in_pathways"]]
    scores = Scores.of(episodes, score)
    bands = scores.bands(Lookup(scores, least).at_specificity(np.array([share])))
    rows = scores.cancer & (episodes["final_recall"].to_numpy() == 1) & (bands < 2)
    if not (share and rows.any()):
        return Estimate(0, 0, 1)
    # With tied scores the lowest may hold far more than the share, and the loss is scaled down to that.
    scale = min(1, share / np.average(bands == 0, weights=scores.weight * (~scores.cancer & (bands < 2))))
    lost = np.average(bands[rows] == 0, weights=scores.weight[rows])
    return Estimate(
        *(scale * float(each) for each in (lost, *wilson(lost, effective_size(scores.weight[rows]), level)))
    )


def times_more(each: Evidence, criteria: Criteria, level: float) -> float:
    """How many times the data would show what a promising pathway's estimates suggest, with 80% power.

    An interval narrows with the root of the data. Both margins must hold, and one gain and one lead must be shown.
    """

    def needed(change: Estimate, floor: float) -> float:
        reach = (change.value - change.low) * (1 + _POWER / z_value(level))
        return (reach / max(change.value - floor, 1e-9)) ** 2

    margins = [needed(change, -margin) for change, margin in criteria.harms(each)]
    gain, lead = (
        min(needed(change, 0) for change, size in options if change.value >= size)
        for options in (criteria.gains(each), criteria.leads(each))
    )
    return max(*margins, gain, lead)


def cancers_to_confirm(margin: float, level: float) -> float:
    """The cancers in a test set that would keep a true loss of a quarter of the `margin` within it, with 80% power."""
    loss = margin / 4
    return float((z_value(level) * np.sqrt(margin) + _POWER * np.sqrt(loss)) / (margin - loss)) ** 2


def cancers_to_tune(margin: float) -> float:
    """The fewest cancers in a development set with which a search that loses none is sure of the `margin`."""
    return z_value(2 * CONFIDENCE - 1) ** 2 / margin
