"""Each pathway's paired difference within subgroups, devices and sites."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from doubleread.config.settings import Inference
from doubleread.pathways.arbiter import arbiters_that_apply
from doubleread.pathways.engine import CURRENT, Plan, Replay, replay
from doubleread.pathways.imputation import Imputation, recalls
from doubleread.pathways.inference import MEASURES, accuracy_change, outcomes_of
from doubleread.pathways.records import Sample
from doubleread.results.tables import Row

COLUMNS = ["name", "group", "level", "metric", "episodes", "current", "value"]
COLUMNS += ["difference", "difference_low", "difference_high", "difference_min", "difference_max"]


def _rows(part: Replay, plans: Mapping[str, Plan], rates: dict[str, list[Imputation]], level: float) -> Iterator[Row]:
    for measure, kind in MEASURES.items():
        outcomes = outcomes_of(part, kind)
        if not (size := part.size[0] @ outcomes):
            continue
        sign = 1 if measure == "sensitivity" else -1
        flagged = part.recalls(CURRENT, part.rates(CURRENT))[0] @ outcomes / size
        current = flagged if sign == 1 else 1 - flagged
        for name in plans:
            own, *others = rates[name]
            change = accuracy_change(part, name, measure, own, level)
            across = [
                sign * (recalls(part.effects[name][0], each.rates[0]) @ outcomes / size - flagged) for each in others
            ]
            yield {
                "name": name,
                "metric": measure,
                "episodes": part.cell_episodes @ outcomes[part.cell_outcome],
                "current": current,
                "value": current + change.difference,
                "difference_min": min(across),
                "difference_max": max(across),
                **change.as_row(),
            }


def subgroup_table(
    sample: Sample,
    plans: Mapping[str, Plan],
    whole: Replay,
    groups: Mapping[str, pd.Series],
    inference: Inference,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """`episodes` counts those behind a row: the cancers for sensitivity, the rest for specificity.

    Clients are resampled within each level, and imputed rates come from the replicates of the `whole` test set.
    `difference_min` and `difference_max` give the range across arbiters. No interval is corrected for multiplicity.
    """
    rates = {
        name: [
            whole.imputation(name, inference.level, each)
            for each in (None, *arbiters_that_apply(plan.routes, plan.arbiter).values())
        ]
        for name, plan in plans.items()
    }
    rows = []
    for group, levels in groups.items() if plans else ():
        for level, members in sorted(
            levels.groupby(levels, observed=True).indices.items(),
            key=lambda item: levels.cat.categories.get_loc(item[0]),
        ):
            own = {name: plan.take(members) for name, plan in plans.items()}
            part = replay(sample.take(members), own, inference.bootstrap, rng)
            rows += [row | {"group": group, "level": level} for row in _rows(part, plans, rates, inference.level)]
    return pd.DataFrame(rows, columns=COLUMNS)
