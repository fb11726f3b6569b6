"""Is the recommendation right, in both directions? Default settings, on programmes with a known truth."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from advice_trials import EVERY_WORLD, GOOD_WORLDS, advise, most_reads_saved

pytestmark = pytest.mark.slow

PROGRAMMES = 200
SIZES = (30_000, 100_000, 300_000)


def trial(cases, seed, share=0.2):
    """At least `PROGRAMMES` programmes, evenly over the `cases`: a world, the AUCs and the sizes to go through."""
    rng, each = np.random.default_rng(seed), -(-PROGRAMMES // len(cases))
    return pd.concat(
        advise(world, sizes[number % len(sizes)], aucs, rng, share).assign(case=case)
        for case, (world, aucs, sizes) in enumerate(cases)
        for number in range(each)
    )


def shown(title, table, *by):
    summary = table.groupby(["question", *by])[["recommended", "breaks"]].agg(["sum", "mean"]).round(3)
    print(f"\n{title}, {len(table) // 2} programmes\n{summary.to_string()}")
    return table.groupby("question")


def test_a_useless_ai_is_hardly_ever_recommended():
    vendors = {"a": 0.53}, dict.fromkeys("abc", 0.53)
    table = trial([(world, aucs, SIZES) for world, aucs in product(EVERY_WORLD.values(), vendors)], seed=1)
    assert (shown("A useless AI", table)["recommended"].mean() <= 0.05).all()


def test_a_recommended_pathway_hardly_ever_breaks_a_margin():
    table = trial([(world, {"ai": auc}, SIZES) for world, auc in product(EVERY_WORLD.values(), (0.8, 0.87, 0.92))], 2)
    by_question = shown("Any world", table, "size")
    assert (by_question["breaks"].sum() <= 0.05 * by_question["recommended"].sum()).all()


def test_a_good_ai_is_recommended_and_put_to_good_use():
    worlds = list(GOOD_WORLDS.values())
    table = trial([(world, {"ai": 0.94}, [200_000]) for world in worlds], seed=3)
    assert (shown("A good AI", table, "case")["breaks"].mean() <= 0.05).all()
    table = table[table["question"] == "pathway"]
    best = np.array([most_reads_saved(world, 0.94) for world in worlds])[table["case"]]
    good = (-table["reads"] >= best / 2) | (table["found_sensitivity"] > 0)
    print(f"Put to good use: {good.mean():.3f}. Reads saved: {-table['reads'].mean():.2f} of {best.mean():.2f}")
    assert good.mean() >= 0.8


@pytest.mark.parametrize("share", [0.2, 0.3])
def test_the_weaker_vendor_is_hardly_ever_named(share):
    table = trial([(world, {"weak": 0.86, "strong": 0.94}, [200_000]) for world in GOOD_WORLDS.values()], 4, share)
    by_question = shown(f"Two vendors at a share of {share}", table)
    weaker = by_question["score"].agg(lambda scores: (scores == "weak").sum())
    print(f"The weaker is named in:\n{weaker.to_string()}")
    assert by_question["recommended"].mean()["pathway"] >= 0.8
    assert (weaker <= 0.1 * by_question["recommended"].sum()).all()
