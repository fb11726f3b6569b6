import pandas as pd
import pytest

from doubleread.cohort import CohortInfo
from doubleread.present.report.findings import findings
from doubleread.results.loaded import CohortResults
from doubleread.results.wording import sentences, signed


def test_the_advice_is_the_table_s_word_for_word():
    rows = [
        ("pathway", "p", "Use p. It loses 1.5 cancers. Take care."),
        ("pathway_human_sees_all", "current", "Keep the current pathway."),
    ]
    table = pd.DataFrame(rows, columns=["question", "choice", "reason"])
    first, second = findings(CohortResults(CohortInfo("c", synthetic=True), {"recommendation": table}))
    assert (first.headline, first.detail) == ("Use p.", ["It loses 1.5 cancers.", "Take care."])
    assert (second.headline, second.detail) == ("Keep the current pathway.", [])


def test_a_full_stop_in_a_quoted_name_ends_no_sentence():
    assert sentences('It is worse at "St. Anne". Look there.') == ['It is worse at "St. Anne".', "Look there."]


@pytest.mark.parametrize(("value", "text"), [(-0.004, "0.00"), (-1.5, "−1.50"), (1200, "+1,200.00")])
def test_signs(value, text):
    assert signed(value, 2) == text


def test_the_pairing_advice_comes_with_its_cautions():
    table = pd.DataFrame([("pairing", "random", "Change nothing. No gain.")], columns=["question", "choice", "reason"])
    notes = pd.DataFrame([("flags", "Not this."), ("caution", "Mind the sites.")], columns=["name", "note"])
    (found,) = findings(CohortResults(CohortInfo("c"), {"recommendation": table, "advice_notes": notes}))
    assert (found.headline, found.detail) == ("Change nothing.", ["No gain.", "Mind the sites."])
