"""Is the pairing advice on flags honest, over many programmes whose readers follow the model?"""

import numpy as np
import pandas as pd
import pytest
from builders import all_pairs, fitted_readers, random_readers, read_cases

from doubleread.config.load import settings_with
from doubleread.pairing.advice import assess, draw_rota, plan_pairs
from doubleread.pairing.projection import Projection
from doubleread.papers.cohorts.countries import draw_pairs
from doubleread.readers.fit import fit_exact
from doubleread.readers.shrunk import fit_shrunk
from doubleread.results.tables import wide
from doubleread.stats.streams import stream

pytestmark = pytest.mark.slow

PROGRAMMES = 200
SETTINGS = settings_with(pairing={"days": 20})
# Readers, cancers and non-cancers.
DESIGNS = {"england": (206, 4962, 430_319), "eight readers": (8, 600, 80_000)}


def programmes(design, count, **population):
    readers, cancers, others = DESIGNS[design]
    for seed in range(count):
        rng = np.random.default_rng(seed)
        truth = random_readers(readers, rng, **population)
        pairs = draw_pairs(readers, 193, rng) if design == "england" else all_pairs(readers)
        reads = read_cases(truth, pairs, cancers, others, rng)
        posterior = fit_shrunk(reads, SETTINGS.reader_model.draws, rng)
        fitted, tables, _ = assess(fitted_readers(posterior), SETTINGS.pairing, SETTINGS.inference.level, seed)
        rota = draw_rota(fitted, 20, SETTINGS.pairing.readers_per_day, False, stream(seed, fitted.cohort, "advice"))
        yield truth, reads, posterior, plan_pairs(Projection(fitted), rota, "", fitted.tpr_weight), tables


@pytest.mark.parametrize("design", DESIGNS)
def test_shrunk_beats_exact_and_its_intervals_cover_the_realised_gain(design, count=PROGRAMMES):
    errors, rows = [], []
    for truth, reads, posterior, plans, tables in programmes(design, count):
        estimates = posterior.rates[:, 0].mean(axis=0), fit_exact(reads).model.rates[0]
        errors.append([np.nanmean((each - truth.rates[0]) ** 2) for each in estimates])
        advice, random = (
            tables["pairing_advice"].set_index(["name", "metric"]),
            plans.schedules["random"].rates(truth.either),
        )
        for name in set(plans.schedules) - {"random"}:
            for metric, gain in zip(("tpr", "fpr"), plans.schedules[name].rates(truth.either) - random, strict=True):
                said = advice.loc[name, metric]
                covered = said["difference_low"] <= gain <= said["difference_high"]
                rows.append((name, metric, covered, 100 * (said["difference"] - gain), 100 * gain))
    shrunk, exact = 100 * np.sqrt(np.mean(errors, axis=0))
    result = pd.DataFrame(rows, columns=["name", "metric", "covered", "bias", "gain"])
    print(f"\n{design}: error in TPR {shrunk:.2f} against {exact:.2f} points; coverage {result['covered'].mean():.3f}")
    print(result.groupby(["name", "metric"]).mean().unstack().round(3).to_string())
    assert shrunk < exact
    # These readers need no allowance for misfit, so the intervals are on the wide side.
    assert result["covered"].mean() >= 0.90


@pytest.mark.parametrize("design", DESIGNS)
def test_identical_readers_rarely_give_a_claim_of_gain(design, count=PROGRAMMES):
    claims = []
    for *_, tables in programmes(design, count, spread=(0, 0)):
        low, high = (wide(tables["pairing_advice"], f"difference_{end}").drop("single") for end in ("low", "high"))
        claims.append((low["tpr"] > 0).any() or (high["fpr"] < 0).any())
    print(f"\n{design}, identical readers: some gain claimed in {np.mean(claims):.3f} of programmes")
    assert np.mean(claims) <= 0.05


def test_the_fit_holds_with_a_few_cancers_a_reader(count=PROGRAMMES):
    errors, covered = [], []
    for seed in range(count):
        rng = np.random.default_rng(seed)
        readers, cancers_each = rng.choice([15, 30, 100]), rng.choice([2, 3, 5, 10])
        truth = random_readers(readers, rng, spread=(0.2, 0.18))
        reads = read_cases(truth, all_pairs(readers), readers * cancers_each, 10_000, rng)
        draws = fit_shrunk(reads, SETTINGS.reader_model.draws, rng).rates[:, 0]
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        errors.append(np.sqrt(np.mean((draws.mean(axis=0) - truth.rates[0]) ** 2)))
        covered.append(np.mean((low <= truth.rates[0]) & (truth.rates[0] <= high)))
    print(f"\nError in TPR: median {np.median(errors):.3f}, largest {max(errors):.3f}; coverage {np.mean(covered):.3f}")
    # The true rates spread by 0.06, and the mean of 30 cancers has a standard error of 0.07.
    assert max(errors) < 0.25
    assert np.mean(covered) >= 0.90
