"""The whole evaluation of one cohort's AI scores."""

from doubleread.cohort import Cohort
from doubleread.config.settings import Inference, Tuning
from doubleread.scores.areas import HEADLINE, area_rows
from doubleread.stats.streams import stream
from doubleread.tables import Tables, metric_table


def analyse_scores(cohort: Cohort, inference: Inference, tuning: Tuning, seed: int) -> Tables:
    """Every table of `catalogue.TABLES["scores"]`."""
    rng = stream(seed, cohort.info.name, "areas")
    rows = area_rows(cohort.split()[1], cohort.scores, HEADLINE, inference.bootstrap, inference.level, rng)
    return {"ai_reader": metric_table(rows)}
