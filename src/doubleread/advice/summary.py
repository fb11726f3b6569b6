"""The advice of all a cohort's analyses in one table, and what following it would change in a year."""

from collections.abc import Mapping

import pandas as pd

from doubleread.advice.yearly import yearly_table
from doubleread.config.settings import Costs, Minutes
from doubleread.results.tables import Tables, table_of

PARTS = ("pathway_choice", "pairing_choice")


def summarise(
    tables: Mapping[str, pd.DataFrame], episodes_per_year: float | None, costs: Costs | None, minutes: Minutes | None
) -> Tables:
    answers = [row for part in PARTS if part in tables for row in tables[part].to_dict("records")]
    return {
        "recommendation": table_of("recommendation", answers),
        "yearly": yearly_table(tables, episodes_per_year, costs, minutes),
    }
