"""Each pathway's paired difference within subgroups, devices and sites."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from doubleread.pathways.arbiter import arbiters_that_apply
from doubleread.pathways.engine import Replay, replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import ACCURACY
from doubleread.pathways.sample import Sample
from doubleread.results.tables import Row, table_of


def _rows(part: Replay) -> Iterator[Row]:
    cells = part.cells
    own = {name: Comparison(part.course(name), part.current, part.level) for name in part.pathways}
    across = {
        name: [part.course(name, arbiter).totals for arbiter in arbiters_that_apply(part.plans[name]).values()]
        for name in part.pathways
    }
    for measure in ACCURACY:
        episodes = cells.episodes @ measure.among[0].kinds(cells.kinds)[cells.kind]
        current = measure(part.current.totals)[0]
        for name in part.pathways if episodes else ():
            change, values = own[name].change(measure), [measure(totals)[0] for totals in across[name]]
            yield {
                "name": name,
                "metric": measure.name,
                "episodes": episodes,
                "current": current,
                "value": current + change.value,
                "difference_min": min(values) - current,
                "difference_max": max(values) - current,
                **change.as_difference(),
            }


def subgroup_table(
    sample: Sample, whole: Replay, groups: Mapping[str, pd.Series], rng: np.random.Generator
) -> pd.DataFrame:
    """`episodes` counts those behind a row: the cancers for sensitivity, the rest for specificity.

    Clients are resampled within each level, and imputed rates come from the replicates of the `whole` test set.
    `difference_min` and `difference_max` give the range across arbiters. No interval is corrected for multiplicity.
    """
    rows, replicates = [], len(whole.cells.size) - 1
    for group, levels in groups.items() if whole.pathways else ():
        codes = levels.cat.codes.to_numpy()
        for code, members in sorted(pd.Series(codes).groupby(codes).indices.items()):
            plans = {name: whole.plans[name].take(members) for name in whole.pathways}
            part = replay(sample.take(members), plans, replicates, rng, whole.level, whole.arbiters)
            rows += [row | {"group": group, "level": levels.cat.categories[code]} for row in _rows(part)]
    return table_of("subgroups", rows)
