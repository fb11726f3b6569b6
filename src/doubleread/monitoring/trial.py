"""The trial that would show a pathway's cancer detection to be non-inferior: how many women, and how long."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from doubleread.results.loaded import CohortResults
from doubleread.results.tables import table_of, wide
from doubleread.stats.intervals import z_value
from doubleread.stats.trials import MANY, paired_power, paired_size, randomised_size

POWERS = (0.8, 0.9)
# A pathway is chosen for having lost few cancers, and a ladder stops just short of its next loss. So a trial is planned
# on the cautious found share, and on so many more cancers lost than the episodes that judged it show.
_MORE_LOST = 1.5


def _rows(tables: Mapping[str, pd.DataFrame], name: str, per_year: float) -> Iterator[tuple]:
    values, verdict = wide(tables["pathways"]), tables["verdicts"].set_index("name").loc[name]
    now, new = values.loc["current"], values.loc[name]
    episodes = now[["tp", "fp", "fn", "tn"]].sum()
    can_lose = wide(tables["pathways"], "high").loc[name, "cancers_lost"] > 0
    today, gained = now["cancers_found"] / episodes, new["cancers_gained"] / episodes
    gained *= verdict["cautious_share"] / (verdict["found_share"] or 1)
    lost = new["cancers_lost"] / episodes + _MORE_LOST * can_lose / verdict["episodes"]
    margin, z = verdict["sensitivity_margin"] * (now["tp"] + now["fn"]) / episodes, z_value(verdict["confidence"])
    sizes = {("paired", power): paired_size(gained, lost, margin, z, power) for power in POWERS}
    # Both can lie on one jump of the power, and then the lower power needs no more women than the higher.
    sizes["paired", POWERS[0]] = float(np.min(list(sizes.values())))
    sizes |= {("randomised", power): randomised_size(today, gained - lost, margin, z, power) for power in POWERS}
    for (design, power), size in sizes.items():
        women, assumed = np.ceil(size), (today, gained, lost, margin, verdict["confidence"])
        in_jumps = design == "paired" and women * (gained + lost) <= MANY
        reached = paired_power(women, gained, lost, margin, z) if in_jumps else power if women > 0 else np.nan
        yield name, design, power, women, 12 * women / per_year, reached, *assumed


def trial_table(results: CohortResults, yearly: pd.DataFrame) -> pd.DataFrame:
    """For each recommended or locked pathway. `women` is blank where none would do, and `months` where the size of a
    year is unknown. An enriched sample's rates are no programme's, so it has no rows.
    """
    if not results.has("choices") or results.info.enriched:
        return table_of("trial", [])
    year, chosen = yearly.iloc[0], results.tables["choices"]["choice"]
    per_year = np.nan if year["name"] == "nominal" else year["value"]
    names = dict.fromkeys([*chosen[chosen != "current"], *results.tables["locked"]["name"]])
    return table_of("trial", (row for name in names for row in _rows(results.tables, name, per_year)))
