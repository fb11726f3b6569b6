"""Whether the rebuilt countries give Table 2 of Gommers 2024 under other seeds than the default."""

import pandas as pd

from doubleread.config import load_study
from doubleread.config.vocabulary import COUNTRIES
from doubleread.pairing.comparison import compare_pairings
from doubleread.papers.reproduction.gommers import table_2_entries
from doubleread.papers.reproduction.table import judged
from doubleread.readers.analysis import analyse_readers
from doubleread.results.loaded import CohortResults
from doubleread.runner.in_memory import build_cohort

SEEDS = range(2, 7)


def table_2(country: str, seed: int) -> pd.DataFrame:
    """The rates, differences, half-widths and the direction of the main finding, as a run with this seed has them."""
    config = load_study(overrides={"seed": seed}).cohorts[country]
    cohort, settings = build_cohort(config), config.settings
    fitted, _ = analyse_readers(cohort, settings.reader_model, settings.inference.level, seed)
    tables = compare_pairings(fitted, settings.pairing, settings.inference.level, seed)
    table = judged(table_2_entries(CohortResults(cohort.info, tables), country))
    return table[table["kind"] != "asterisk"].assign(country=country, seed=seed)


def run() -> list[tuple[str, str, str, bool]]:
    table = pd.concat(table_2(country, seed) for seed in SEEDS for country in COUNTRIES)
    rows = []
    for seed, of_seed in table.groupby("seed"):
        misses = of_seed[~of_seed["agrees"]].itertuples()
        listed = "".join(f"; {m.country}, {m.quantity}: {m.ours:.3f} for {m.published:.3f}" for m in misses)
        measured = f"{of_seed['agrees'].sum()} of {len(of_seed)} numbers{listed}"
        rows.append((f"Table 2 of Gommers 2024, seed {seed}", measured, "all", bool(of_seed["agrees"].all())))
    held = sum(met for *_, met in rows)
    return [*rows, ("Other seeds that hold Table 2", f"{held} of {len(SEEDS)}", "all", held == len(SEEDS))]
