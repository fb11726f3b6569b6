"""Does the audit spare identical readers whose cases differ, and find one who really does?"""

import pandas as pd
import pytest
from pairing_worlds import CASE_MIXES, audited

pytestmark = pytest.mark.slow

PROGRAMMES = 100


@pytest.mark.parametrize("case_mix", CASE_MIXES)
def test_identical_readers_stay_inside_and_one_who_recalls_half_as_many_again_does_not(case_mix):
    alike = pd.concat(audited(case_mix, seed)["reader_audit"] for seed in range(PROGRAMMES))
    outside = (alike[["recall_rate_flag", "detection_rate_flag"]] != "within").mean()
    audits = [audited(case_mix, PROGRAMMES + seed, 1.5)["reader_audit"] for seed in range(PROGRAMMES)]
    flags = pd.concat(audits)["recall_rate_flag"]
    found, others = (flags[0] == "high").mean(), (flags.drop(0) != "within").mean()
    print(f"\n{case_mix}: {outside.round(4).tolist()} outside; outlier found in {found:.0%}, colleagues {others:.2%}")
    assert outside.max() <= 0.01
    assert found >= 0.9
    assert others <= 0.01
