"""Searches and the bootstrap. The latter runs in a process of its own, so that its memory can be read."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import doubleread
from benchmarks import Result
from benchmarks.measure import command, timed
from doubleread.advice.pathways import recommend_pathways
from doubleread.config.load import settings_with
from doubleread.config.pathway import Pathway, Search
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.engine import replay
from doubleread.pathways.evidence import pathway_estimates
from doubleread.pathways.inference import Comparison
from doubleread.pathways.judging import judge
from doubleread.pathways.metrics import METRICS
from doubleread.pathways.records import Programme
from doubleread.pathways.sample import Sample
from doubleread.pathways.tuning import Tuner
from doubleread.scores.thresholds import Scores
from tests import literal
from tests.worlds import Ordinary

SETTINGS, PROGRAMME = settings_with(), Programme("disagreements", "random")
TUNING = SETTINGS.tuning.device_min_episodes, SETTINGS.detection, SETTINGS.inference.margins
WITHOUT_LADDERS = {name: pathway for name, pathway in SETTINGS.pathways.items() if not pathway.ladder}


def _search(episodes: pd.DataFrame, name: str, least_sets: int) -> tuple[float, int]:
    """The time from the episodes to the best point, on the smallest grid with so many sets, and their number."""

    def sets(grid: int) -> int:
        pathway = Pathway(routes=SETTINGS.pathways[name].routes, search=Search(grid=grid))
        found = Tuner(episodes, PROGRAMME, *TUNING).tune(pathway, "ai").found
        assert found
        return found.sets

    # Grid points that coincide are merged, so a few more are needed than the count alone suggests.
    grid = next(grid for grid in range(98, 200, 2) if sets(grid) >= least_sets)
    return timed(lambda: sets(grid)), sets(grid)


def _bootstrap() -> None:
    """Every default pathway but the ladders on 509,109 episodes, dealt out two to a client on average."""
    development, test = doubleread.load_cohort("victoria").data.split()
    rng = np.random.default_rng(0)
    test = test.assign(client=rng.integers(len(test) // 2, size=len(test)))
    tuned = Tuner(development, PROGRAMME, *TUNING).tune_all(WITHOUT_LADDERS, ["ai"])

    def intervals() -> None:
        plans = {name: option.plan(Scores.of(test, "ai")) for name, option in tuned.items() if not option.obstacle}
        replayed = replay(Sample.of(test, PROGRAMME, TUNING[0]), plans, 2000, rng)
        for name in replayed.pathways:
            Comparison(replayed.course(name), replayed.current, 0.95).rows(name, METRICS.values())

    print(timed(intervals, 1))


def _recommendation() -> float:
    """With two vendors. The shuffled twins are replayed with the pathways, so half of the replay counts too."""
    cohort = doubleread.load_cohort("victoria").data
    noise = np.random.default_rng(0).normal(0, 0.1, len(cohort.episodes))
    cohort = replace(cohort, episodes=cohort.episodes.assign(**{"score:b": cohort.episodes["score:ai"] + noise}))
    judged = judge(cohort, SETTINGS, PROGRAMME.kept_reader)
    replaying = timed(lambda: replay(judged.sample, judged.replayed.plans, 2000, np.random.default_rng(0)), 1)
    return replaying / 2 + timed(
        lambda: recommend_pathways(pathway_estimates(judged), SETTINGS.inference.margins, SETTINGS.recommend), 1
    )


def _ladders() -> float:
    """The processor time that both ladders add to a run with one other pathway: to judge, advise and make tables."""
    cohort = Ordinary().cohort(500_000, np.random.default_rng(0), share=0.2)

    def analyse(*names: str) -> float:
        settings, start = settings_with(pathways=dict.fromkeys(names)), time.process_time()
        judged = judge(cohort, settings, "first")
        recommend_pathways(pathway_estimates(judged), settings.inference.margins, settings.recommend)
        uncosted_tables(judged, settings, papers=False)
        return time.process_time() - start

    without = min(analyse("triage_to_single") for _ in range(2))
    return min(analyse("triage_to_single", "ladder", "ladder_ai_alone") for _ in range(2)) - without


def run() -> list[Result]:
    development, test = doubleread.load_cohort("victoria").data.split()
    band_pass, points = _search(development, "band_pass", 4950)
    routes = SETTINGS.pathways["band_pass"].routes
    slow = points * timed(lambda: literal.replay(development, routes, [0.2, 0.6], "other_reader", PROGRAMME))
    advice, ladders = _recommendation(), _ladders()
    five_band, sets = _search(test, "five_band", 4_000_000)
    with tempfile.TemporaryDirectory() as name:
        script = f"import sys; sys.path.insert(0, {str(Path.cwd())!r}); import benchmarks.pathways as p; p._bootstrap()"
        _, memory = command([sys.executable, "-c", script], Path(name))
        seconds = float(Path(name, "run.log").read_text())
    return [
        (f"A band-pass search of {points:,} points on 60,183 episodes", f"{band_pass:.3f} s", "0.2 s", band_pass < 0.2),
        (
            "Against a literal replay (one point timed)",
            f"{slow / band_pass:,.0f} times",
            "1,000 times",
            slow / band_pass >= 1000,
        ),
        (f"A five-band search of {sets:,} sets on 509,109 episodes", f"{five_band:.2f} s", "1 s", five_band <= 1),
        (
            "2,000 replicates of all default pathways but the ladders, 509,109 episodes",
            f"{seconds:.1f} s",
            "5 s",
            seconds <= 5,
        ),
        ("Their peak memory, the cohort included", f"{memory:.2f} GB", "1 GB", memory <= 1),
        ("What the recommendation adds: two vendors, 509,109 episodes", f"{advice:.1f} s", "5 s", advice <= 5),
        ("What both ladders add on 500,000 episodes, in processor time", f"{ladders:.2f} s", "1 s", ladders <= 1),
    ]
