import pytest

from doubleread.stats.verdicts import standing, verdict

STANDINGS = ("superior", "non-inferior", "lower, within the margin", "inferior", "inconclusive")
UNKNOWN, TRADE, WORSE = "too little data to tell", "trade-off within the margins", "worse within the margins"
# The verdict for every two standings, in that order down and across.
VERDICTS = (
    ("better", "better", TRADE, "trade-off", UNKNOWN),
    ("better", "non-inferior", WORSE, "worse", UNKNOWN),
    (TRADE, WORSE, WORSE, "worse", UNKNOWN),
    ("trade-off", "worse", "worse", "worse", "worse"),
    (UNKNOWN, UNKNOWN, UNKNOWN, "worse", UNKNOWN),
)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (1e-9, 0.03, "superior"),
        (0, 0.03, "non-inferior"),
        (0, 0, "non-inferior"),
        (-0.019, 0.01, "non-inferior"),
        (-0.019, 0, "non-inferior"),
        (-0.019, -1e-9, "lower, within the margin"),
        (-0.02, -0.01, "inferior"),
        (-0.05, -1e-9, "inferior"),
        (-0.05, 0, "inconclusive"),
        (-0.02, 0.01, "inconclusive"),
        (float("nan"), float("nan"), "inconclusive"),
    ],
)
def test_an_interval_that_touches_zero_or_the_margin_proves_nothing_by_it(low, high, expected):
    assert standing(low, high, 0.02) == expected


def test_every_two_standings_have_their_verdict():
    assert tuple(tuple(verdict(one, other) for other in STANDINGS) for one in STANDINGS) == VERDICTS
