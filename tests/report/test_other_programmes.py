"""The words of the brief and the report for single reading, no arbitration and an extra read."""

from dataclasses import replace

import numpy as np
import pytest
from advised import QUICK, advised
from worlds import OTHER_PROGRAMMES

from doubleread.config.load import settings_with
from doubleread.present.brief.page import brief_page
from doubleread.present.report.page import Chapter, report_page

CASES = {
    "single reading": (
        {"routes": ["standard", "ai_reader_yes"], "thresholds": [3.0]},
        ["one person reads each mammogram", "recalls, whatever the reader says", "was read once"],
    ),
    "no arbitration": (
        {"routes": ["clear", "recall"], "thresholds": [3.0]},
        ["double read, and either", "flag was a recall"],
    ),
    "a keen extra reader": (
        {"routes": ["standard", "extra_read"], "thresholds": [1.6]},
        ["with an extra read of what is cleared", "Extra reads that never took place were imputed"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_words_fit_the_programme(name):
    (pathway, phrases), world = CASES[name], replace(OTHER_PROGRAMMES[name], prevalence=0.025)
    cohort = world.cohort(20_000, np.random.default_rng(0))
    info = replace(cohort.info, single_reading=world.readers == 1, extra_read=bool(world.extra_reads))
    sections = {"pathways": {"p": pathway}}
    results, config = advised(replace(cohort, info=info), **sections), settings_with(**QUICK | sections)
    config = config.model_dump(mode="json", exclude_none=True)
    report = report_page([Chapter(results, {}, {"source": {}, "settings": config, "digests": {}})], [], {})
    text = brief_page(results, config) + report
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "a further opinion that nobody" not in text
    assert "Arbitrations that never took place" not in text
