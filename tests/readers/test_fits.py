from dataclasses import replace

import numpy as np
import pytest
from builders import all_pairs, random_readers, read_cases

from doubleread.errors import InputError
from doubleread.readers.fit import fit_exact, fit_paper
from doubleread.readers.patterns import Reads
from doubleread.readers.shrunk import design_effect, fit_shrunk

FITS = {
    "exact": lambda reads: fit_exact(reads).model,
    "paper": lambda reads: fit_paper(reads, 17).model,
    "shrunk": lambda reads: fit_shrunk(reads, 100, np.random.default_rng(0)).point(),
}


def programme(readers=6, cancers=900, others=30_000, pairs=None, seed=0, **population):
    rng = np.random.default_rng(seed)
    truth = random_readers(readers, rng, **population)
    return truth, read_cases(truth, all_pairs(readers) if pairs is None else np.array(pairs), cancers, others, rng)


@pytest.mark.parametrize("estimator", FITS)
@pytest.mark.parametrize("sigma", [1, 6, 15])
def test_known_readers_are_recovered(estimator, sigma):
    truth, reads = programme(cancers=150_000, others=300_000, sigma=(sigma, sigma))
    model = FITS[estimator](reads)
    # Each reader has 50,000 cancers and 100,000 others: standard errors of 0.002 and 0.0007.
    assert model.rates[0] == pytest.approx(truth.rates[0], abs=0.008)
    assert model.rates[1] == pytest.approx(truth.rates[1], abs=0.003)
    assert model.sigma == pytest.approx(truth.sigma, rel=0.1)


@pytest.mark.parametrize("estimator", ["exact", "paper"])
def test_a_weight_of_two_equals_a_repeated_case(estimator):
    _, reads = programme()
    doubled = np.arange(len(reads.cancer)) % 3 == 0
    again = doubled[reads.episode]
    repeated = Reads(
        reads.names,
        np.append(reads.episode, reads.episode[again] + len(doubled)),
        np.append(reads.reader, reads.reader[again]),
        np.append(reads.recall, reads.recall[again]),
        np.tile(reads.cancer, 2),
        np.ones(2 * len(doubled)),
    )
    weighted = FITS[estimator](replace(reads, weight=1.0 + doubled))
    assert weighted.effects == pytest.approx(FITS[estimator](repeated).effects, abs=1e-5)


def test_shrunk_honours_sampling_weights_without_taking_them_for_more_data():
    truth, reads = programme(others=200_000)
    rng = np.random.default_rng(1)
    quiet = ~reads.cancer & ~reads.recall.reshape(-1, 2).any(axis=1)
    sampled = replace(reads, weight=np.where(quiet, 20.0, 1)).where(
        (~quiet | (rng.random(len(quiet)) < 0.05))[reads.episode]
    )
    assert FITS["shrunk"](sampled).rates[1] == pytest.approx(truth.rates[1], abs=0.004)
    tenfold = replace(reads, weight=10 * reads.weight)
    assert design_effect(tenfold.patterns[0]) == pytest.approx(10)
    widths = [fit_shrunk(each, 400, np.random.default_rng(0)).rates.std(axis=0) for each in (reads, tenfold)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_a_reader_who_saw_no_cancer_has_no_estimate_or_the_population_s_but_never_zero():
    _, reads = programme(readers=8)
    reads = reads.where(~((reads.reader.reshape(-1, 2) == 0).any(axis=1) & reads.cancer)[reads.episode])
    assert np.isnan(fit_exact(reads).model.rates[0, 0])
    tpr = fit_shrunk(reads, 400, np.random.default_rng(0)).rates[:, 0]
    assert 0.55 < tpr[:, 0].mean() < 0.92
    assert tpr[:, 0].std() > 2 * tpr[:, 1:].std(axis=0).max()


def test_a_reader_who_missed_nothing_is_shrunk_excluded_or_left_at_one():
    _, reads = programme(cancers=400)
    reads = replace(reads, recall=reads.recall | ((reads.reader == 0) & reads.cancer[reads.episode]))
    assert fit_exact(reads).model.rates[0, 0] > 0.9999
    assert 0.85 < FITS["shrunk"](reads).rates[0, 0] < 0.999
    fit = fit_paper(reads, 5)
    assert 0 not in fit.reads.reader
    assert fit.exclusions[1].episodes == (reads.reader == 0).sum()


def test_the_paper_s_exclusions_count_the_pairs_with_few_cancers():
    _, reads = programme(cancers=270)
    pair = reads.reader.reshape(-1, 2) @ [6, 1]
    few = np.bincount(pair, reads.cancer)[pair] < 17
    line = fit_paper(reads, 17).exclusions[0]
    assert 0 < line.episodes == few.sum() < len(few)
    assert line.cancers == (few & reads.cancer).sum()
    with pytest.raises(InputError, match="shrunk"):
        fit_paper(reads, 1000)


def test_shrunk_copes_with_sites_that_share_no_readers():
    truth, reads = programme(readers=8, cancers=4000, others=100_000, pairs=[[0, 1], [1, 2], [3, 4], [5, 6], [6, 7]])
    rates = fit_shrunk(reads, 400, np.random.default_rng(0)).rates
    assert (np.abs(rates.mean(axis=0) - truth.rates) < 4 * rates.std(axis=0)).all()
    assert rates[:, 0].std(axis=0).max() < 0.03


def test_shrunk_estimates_the_readers_spread_and_the_link_between_their_rates():
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(80, 2, replace=False) for _ in range(300)])
    _, reads = programme(80, 20_000, 300_000, pairs, correlation=0.7, sigma=(4, 4))
    _, spread, _, link, own = fit_shrunk(reads, 200, rng).population.mean(axis=0)
    assert (spread, np.hypot(link, own)) == pytest.approx((0.18, 0.3), rel=0.2)
    assert link / np.hypot(link, own) == pytest.approx(0.7, abs=0.15)


@pytest.mark.parametrize(("readers", "cancers"), [(30, 100), (100, 300)])
@pytest.mark.parametrize("seed", range(3))
def test_shrunk_finds_the_readers_rates_from_three_cancers_each(readers, cancers, seed):
    truth, reads = programme(readers, cancers, others=10_000, seed=seed, spread=(0.2, 0.18))
    found = FITS["shrunk"](reads).rates[0]
    # The true rates spread by 0.06, and the mean of 100 cancers has a standard error of 0.04.
    assert np.sqrt(np.mean((found - truth.rates[0]) ** 2)) < 0.12
