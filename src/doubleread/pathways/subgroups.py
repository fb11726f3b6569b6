"""Each pathway's paired difference within subgroups, devices and sites."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from doubleread.pathways.engine import Replay, replay
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import ACCURACY
from doubleread.pathways.sample import Sample
from doubleread.results.tables import Row, Tables, table_of


def _accuracy_rows(part: Replay, in_part: Mapping[str, Comparison]) -> Iterator[Row]:
    cells = part.cells
    across = {
        name: [part.course(name, arbiter).totals for arbiter in part.plans[name].arbiters] for name in part.pathways
    }
    for measure in ACCURACY:
        episodes = cells.episodes @ measure.among[0].kinds(cells.kinds)[cells.kind]
        current = measure(part.current.totals)[0]
        for name in part.pathways if episodes else ():
            change, values = in_part[name].change(measure), [measure(totals)[0] for totals in across[name]]
            yield {
                "name": name,
                "metric": measure.name,
                "episodes": episodes,
                "current": current,
                "value": current + change.value,
                "difference_min": min(values) - current,
                "difference_max": max(values) - current,
                **change.as_columns("difference"),
            }


def subgroup_tables(sample: Sample, whole: Replay, groups: Mapping[str, pd.Series], rng: np.random.Generator) -> Tables:
    """`subgroups`, where `episodes` counts those behind a row.

    Clients are resampled within each level, and the imputed arbiter comes from the replicates of the `whole` test
    set. `difference_min` and `difference_max` give the range across arbiters. No interval is corrected for
    multiplicity.
    """
    accuracy = []
    for group, levels in groups.items() if whole.pathways else ():
        codes = levels.cat.codes.to_numpy()
        for code, members in sorted(pd.Series(codes).groupby(np.where(codes < 0, np.nan, codes)).indices.items()):
            plans = {name: whole.plans[name].take(members) for name in whole.pathways}
            part = replay(sample.take(members), plans, whole.side_replicates, rng, whole.level, whole)
            in_part = {name: Comparison(part.course(name), part.current, part.level) for name in plans}
            level = {"group": group, "level": levels.cat.categories[int(code)]}
            accuracy += [row | level for row in _accuracy_rows(part, in_part)]
    return {"subgroups": table_of("subgroups", accuracy)}
