"""A programme with devices and dates, before and after go-live. Its reads and scores come from `plain_programmes`."""

import json

import numpy as np
import pandas as pd
import yaml
from plain_programmes import Plain

import doubleread as dr
from doubleread.advice.pathways import recommend_pathways
from doubleread.config.load import load_study
from doubleread.monitoring.drafts import save_drafts
from doubleread.monitoring.lock import Run, as_yaml, make_lock
from doubleread.monitoring.validation import locked_table
from doubleread.monitoring.watch import watch_cohort
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.evidence import pathway_estimates
from doubleread.pathways.judging import judge

WORLD = Plain(prevalence=0.025)
OFFSETS = {"Make A": 0.0, "Make B": 0.5, "Make C": -0.4, "Make D": 0.2}
TRIAGE = {"routes": ["clear", "standard"], "thresholds": {"quantile": [0.4]}}


def episodes(size, seed, devices=("Make A", "Make B"), start="2020-01", months=24, world=WORLD):
    """Every decision of each episode, with its id, date and device. Each device has its own scale of scores."""
    rng = np.random.default_rng(seed)
    cases = world.cases(rng.random(size) < world.prevalence, rng, {"ai": 0.95})
    month = np.datetime64(start) + np.arange(size) * months // size
    device = rng.choice(devices, size)
    cases["score:ai"] += pd.Series(device).map(OFFSETS).fillna(0)
    date = month.astype("datetime64[D]") + rng.integers(28, size=size)
    return cases.assign(episode=[f"IDMARK{number}" for number in range(size)], date=date, device=device)


def extract(cases):
    """What a registry holds of them, under our own headers."""
    cancer, final = cases["cancer"], cases["final"]
    outcome = np.select([cancer & final, cancer, final], ["screen_detected", "interval", "benign"], "normal")
    reads = {"recall_1": cases["first"], "recall_2": cases["second"], "recall_3": cases["third"].where(cases["asked"])}
    kept = cases.filter(["episode", "date", "device", "score_version", "site", "age", "ethnicity", "density"]).assign(
        score=cases["score:ai"]
    )
    return kept.assign(**{role: read.astype("Int8") for role, read in reads.items()}, outcome=outcome)


def configure(folder, table, pathways, top=None, **cohort):
    """Write an extract and its config, and give the config's path."""
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "past.csv", index=False)
    cohorts = {"north": {"file": "past.csv", "sample": "consecutive", **cohort}}
    config = {"cohorts": cohorts, "pathways": pathways, "inference": {"bootstrap": 100}} | (top or {})
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return folder / "study.yaml"


def load(folder, table, pathways, top=None, **cohort):
    return dr.load_cohort("north", configure(folder, table, pathways, top, **cohort))


def watch_as_configured(path):
    """The tables of the config's `monitor`. As in the workflow's job, the past episodes are not read."""
    config = load_study([path]).cohorts["north"]
    return watch_cohort("north", config.source, config.monitor, config.watched)


def finished(folder, loaded):
    """What the workflow leaves for `doubleread lock`."""
    settings = loaded.config.settings
    judged = judge(loaded.data, settings, "first")
    tables = uncosted_tables(judged, settings)[0] | recommend_pathways(
        pathway_estimates(judged), settings.inference.margins, settings.recommend
    )
    save_drafts(judged, folder / "tuned.json")
    origin = {"min_count": settings.min_count, "negated": loaded.config.source.lower_is_suspicious, "digests": []}
    tuned = json.loads((folder / "tuned.json").read_text())
    return Run(loaded.data, tables | {"locked": locked_table(judged, settings)}, tuned, origin)


def write_lock(run, name, path):
    path.write_text(as_yaml(make_lock(run, name, {"doubleread": "test"})), encoding="utf-8")
    return {"chosen": {"locked": str(path)}}


def lock_of(folder, table, pathway=TRIAGE, **cohort):
    """The `pathways` of a config that uses this pathway, locked on this extract."""
    run = finished(folder, load(folder, table, {"mine": pathway}, **cohort))
    return write_lock(run, "mine", folder / "lock.yaml")
