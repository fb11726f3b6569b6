"""Control limits against an independent distribution, and the alarms of simulated programmes."""

import numpy as np
import pytest
from alarm_trials import ROUTES, Programme
from scipy.stats import betabinom

from doubleread.monitoring.charts import KINDS, Chart, control_tables
from doubleread.stats.control import Series, count_limits


@pytest.mark.parametrize(("size", "a", "b"), [(2500, 700, 1050), (2500, 0.6, 300), (30, 40, 900), (9000, 900, 2)])
def test_limits_are_the_quantiles_of_the_beta_binomial(size, a, b):
    share, counts = a / (a + b), np.arange(size + 1)
    low, high = count_limits(size, share, share * (1 - share) / (a + b + 1), 1e-5, 1e-4)
    chance = betabinom.pmf(counts, size, a, b)
    assert low == counts[chance.cumsum() > 1e-5][0]
    assert high == counts[::-1][chance[::-1].cumsum() > 1e-4][0]


def test_the_risks_of_all_charts_add_up_to_under_five_percent():
    assert sum(kind.fell.risk + kind.rose.risk for kind in KINDS.values()) < 0.05
    assert [sum(kind.windows.values()) for kind in KINDS.values()] == pytest.approx([1] * len(KINDS))


def test_simulated_programmes_meet_the_targets():
    false, band, recalls = Programme(devices=2).rates(locks=10, each=4, seed=0)
    assert false <= 0.05
    assert band >= 0.95
    assert recalls >= 0.8


def alarms_of(recalls, pending=0):
    ones = np.ones(len(recalls))
    series = Series(
        660 + np.arange(len(ones)), 2500 * ones, np.array(recalls), pending * ones, 0.04 * ones, 0 * ones, 0.02
    )
    return control_tables([Chart("A", "recall_rate", series)], ROUTES, 1)["alarms"]


def test_a_small_lasting_rise_is_dated_from_its_start():
    (alarm,) = alarms_of([100, 95, 100, 125, 125, 125, 125]).itertuples()
    assert (alarm.month, alarm.since, alarm.until, alarm.ongoing) == ("2025-06", "2025-04", "2025-07", True)
    assert 'recall rate on the device "A" rose above its limits over the months from 2025-04' in alarm.message


def test_one_bad_month_does_not_ring_on_and_a_later_one_is_a_new_alarm():
    alarms = alarms_of([100, 400, 105, 105, 105, 100, 100, 400])
    assert alarms[["month", "until", "ongoing"]].to_numpy().tolist() == [
        ["2025-08", "2025-08", True],
        ["2025-02", "2025-02", False],
    ]


def test_decisions_that_are_pending_are_not_taken_for_a_fall():
    assert "fell below" in alarms_of([100, 40])["message"][0]
    assert alarms_of([100, 40], pending=50).empty
