"""The audit, on identical readers whose cases differ."""

import numpy as np
import pandas as pd
import pytest
from pairing_worlds import CASE_MIXES, audited
from scipy.stats import binom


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
