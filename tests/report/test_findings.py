import numpy as np
import pytest
from builders import screening

from doubleread.config.load import settings_with
from doubleread.pathways.analysis import analyse_pathways
from doubleread.present.report.findings import pathway_finding
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import wide
from doubleread.results.wording import signed

COHORT = screening(9000, np.random.default_rng(0), prevalence=0.04)


def finding(**pathway):
    tables = analyse_pathways(COHORT, settings_with(pathways={"p": pathway}, inference={"bootstrap": 200}))
    return pathway_finding(CohortResults(COHORT.info, tables)), tables


def test_a_better_pathway_is_named_with_its_own_numbers():
    found, tables = finding(routes=["clear", "standard"], thresholds=[0.3])
    change = wide(tables["pathways"], "difference").loc["p"]
    assert "1 of 1 pathways is better" in found.headline
    assert f"specificity {100 * change['specificity']:+.2f}" in found.headline
    assert "screen-detected cancers by" in found.detail[0]


def test_a_verdict_that_turns_on_the_arbiter_is_not_called_better():
    found, _ = finding(
        routes=["ai_reader_no", "ai_reader_yes"], thresholds=[1.0], arbiter={"cancer": 1, "no_cancer": 0}
    )
    assert found.headline.startswith("None of 1")
    assert "pooled: trade-off" in " ".join(found.detail)


def test_a_pathway_without_a_result_is_said():
    assert finding(routes=["clear", "recall"])[0].detail == ["No result for p: no qualifying point."]


@pytest.mark.parametrize(("value", "text"), [(-0.004, "0.00"), (-1.5, "−1.50"), (1200, "+1,200.00")])
def test_signs(value, text):
    assert signed(value, 2) == text
