import numpy as np
import pandas as pd
import pytest

from doubleread.sharing import small_counts


def kept_levels(levels, limit=10):
    """From each level's cancers, those that the programme found, and those that the pathway finds."""
    rows = [("p", "area", level, "sensitivity", n, now / n, then / n) for level, (n, now, then) in levels.items()]
    table = pd.DataFrame(rows, columns=["name", "group", "level", "metric", "episodes", "current", "value"])
    return small_counts.safe_subgroups(table, limit)["level"].tolist()


@pytest.mark.parametrize("small", [(9, 5, 5), (40, 37, 30), (40, 40, 30), (40, 30, 38)])
def test_a_small_count_takes_the_next_smallest_level_with_it(small):
    assert kept_levels({"large": (500, 400, 410), "small": small, "medium": (100, 80, 80)}) == ["large"]


def test_nothing_goes_where_all_counts_are_large_or_the_limit_is_off():
    assert kept_levels({"a": (500, 400, 0), "b": (20, 10, 10)}) == ["a", "b"]
    assert kept_levels({"a": (500, 400, 410), "b": (3, 2, 2)}, limit=0) == ["a", "b"]


def test_a_small_exclusion_cannot_be_had_by_subtraction():
    flow = {"episodes": [1003, 52, 204], "cancers": [47, 3, 0], "remaining": [1003, 951, 747]}
    safe = small_counts.safe_exclusions(pd.DataFrame(flow | {"remaining_cancers": [47, 44, 44]}), 10)
    assert safe["episodes"].tolist() == flow["episodes"]
    assert safe["cancers"].tolist() == pytest.approx([50, np.nan, 0], nan_ok=True)
    assert safe["remaining_cancers"].tolist() == [50, 40, 40]
