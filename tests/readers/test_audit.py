"""The audit, on identical readers whose cases differ."""

import numpy as np
import pandas as pd
import pytest
from pairing_worlds import CASE_MIXES, audited
from scipy.stats import binom

from doubleread.cohort import Cohort, CohortInfo
from doubleread.readers.audit import audit_single_readers


@pytest.mark.parametrize("case_mix", CASE_MIXES)
def test_only_the_reader_who_really_differs_stands_out(case_mix):
    audits = pd.concat(audited(case_mix, seed, 1.5)["reader_audit"] for seed in range(3))
    outlier, alike = audits.loc[0], audits.drop(0)
    assert set(outlier["recall_rate_flag"]) == {"high"}
    assert (outlier["recall_rate"] / outlier["recall_rate_expected"]).mean() == pytest.approx(1.5, abs=0.15)
    outside = (alike[["recall_rate_flag", "detection_rate_flag"]] != "within").sum()
    assert outside.max() <= binom.ppf(0.99, len(alike), 0.01)
    by_chance = np.sqrt(alike["recall_rate"].mean() / 5000)
    assert alike["recall_rate"].std() > 1.3 * by_chance, "the plain rates would have misled"


def test_the_funnel_is_centred_on_all_readers_and_a_flag_is_a_point_outside_it():
    tables = audited("two sites", 0, 1.5)
    audit = tables["reader_audit"]
    for metric, events in (("recall_rate", "recalls"), ("detection_rate", "detected")):
        curves = tables["funnel"][tables["funnel"]["metric"] == metric]
        assert curves["overall"].tolist() == pytest.approx([audit[events].sum() / audit["reads"].sum()] * len(curves))
        low, high = (
            np.interp(audit[f"{metric}_reads"], curves["effective_reads"], curves[side])
            for side in ("low_998", "high_998")
        )
        assert audit[f"{metric}_adjusted"].between(low, high).tolist() == list(audit[f"{metric}_flag"] == "within")
    assert tables["funnel_summary"]["high"][0] == 1


def test_lone_readers_are_flagged_for_their_habits_and_not_for_their_site():
    """Site "b" recalls twice as often. Readers 6 to 11 mostly work there, and only reader 0 is unusual."""
    rng, size = np.random.default_rng(0), 120_000
    reader, cancer = rng.integers(12, size=size), rng.random(size) < 0.008
    site = rng.random(size) < np.where(reader < 6, 0.1, 0.9)
    tpr, fpr = np.where(reader == 0, 0.85, 0.75), 0.03 * (1 + site) * np.where(reader == 0, 1.4, 1)
    recall = rng.random(size) < np.where(cancer, tpr, fpr)
    episodes = pd.DataFrame({"cancer": cancer, "weight": 1.0, "site": pd.Categorical(np.where(site, "b", "a"))})
    names = pd.Categorical([f"R{each:02d}" for each in reader])
    reads = pd.DataFrame({"episode": np.arange(size), "reader": names, "recall": recall, "position": 1})
    audit = audit_single_readers(Cohort(CohortInfo("one"), episodes, reads), 0.95)["single_reader_audit"]
    assert audit["recall_rate_flag"].tolist() == ["high", *["within"] * 11]
    true_fpr = pd.Series(fpr).groupby(reader).mean()
    assert true_fpr.between(audit["fpr_low"], audit["fpr_high"]).sum() >= 10
