from itertools import pairwise

import pytest

from doubleread.advice.criteria import Criteria, preference
from doubleread.advice.evidence import Evidence
from doubleread.config.load import settings_with
from doubleread.pathways.inference import Estimate

CRITERIA = Criteria(0.025, 0.1, settings_with().recommend.worthwhile)
NOTHING = 0, -0.01


def evidence(name="p", **changes):
    """Each is an estimate and its lower limit. Unchanged, it saves reads at no loss, which shuffled scores don't."""
    own = {"cancers": NOTHING, "spared": NOTHING, "reads": (0.3, 0.29), "cancers_by_ai": (0.2, 0.1)}
    own |= {"spared_by_ai": NOTHING} | changes
    return Evidence(name, **{key: Estimate(value, low, 2 * value - low) for key, (value, low) in own.items()})


@pytest.mark.parametrize(
    ("changes", "fails"),
    [
        ({}, None),
        ({"cancers": (-0.01, -0.024), "spared": (-0.05, -0.099)}, None),
        ({"cancers": (0.01, -0.026)}, "safe"),
        ({"spared": (0.01, -0.101)}, "safe"),
        ({"reads": (0.09, 0.08)}, "worthwhile"),
        ({"reads": (0.3, 0)}, "worthwhile"),
        ({"reads": NOTHING, "cancers": (0.02, 0.001)}, None),
        ({"reads": NOTHING, "cancers": (0.019, 0.01)}, "worthwhile"),
        ({"reads": NOTHING, "spared": (0.05, 0.001)}, None),
        ({"reads": NOTHING, "spared": (0.049, 0.04)}, "worthwhile"),
        ({"cancers_by_ai": (0.011, 0.001)}, None),
        ({"cancers_by_ai": (0.009, 0.001)}, "earned"),
        ({"cancers_by_ai": (0.2, -0.001)}, "earned"),
        ({"cancers_by_ai": NOTHING, "spared_by_ai": (0.026, 0.001)}, None),
        ({"cancers_by_ai": NOTHING, "spared_by_ai": (0.024, 0.001)}, "earned"),
        ({"cancers_by_ai": (-0.001, -0.01), "spared_by_ai": (0.2, 0.1)}, "earned"),
    ],
)
def test_a_pathway_must_be_safe_worthwhile_and_earned(changes, fails):
    each = evidence(**changes)
    failed = [name for name in ("safe", "worthwhile", "earned") if not getattr(CRITERIA, name)(each)]
    assert failed == ([fails] if fails else [])
    assert CRITERIA.met(each) == (not fails)


def test_a_promising_pathway_meets_them_by_its_estimates():
    assert CRITERIA.promising(evidence(cancers=(-0.02, -0.2), cancers_by_ai=(0.02, -0.1)))
    assert not CRITERIA.promising(evidence(cancers=(-0.03, -0.04)))


def test_a_shown_gain_in_cancers_comes_first_then_reads_then_false_recalls():
    ranked = [
        evidence("more cancers", cancers=(0.02, 0.001), reads=(-0.1, -0.1)),
        evidence("fewest reads", reads=(0.5, 0.4), spared=(-0.05, -0.06)),
        evidence("fewer false recalls", spared=(0.2, 0.1)),
        evidence("more cancers, perhaps", cancers=(0.05, -0.001)),
    ]
    assert all(preference(first) > preference(second) for first, second in pairwise(ranked))
