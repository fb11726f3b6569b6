"""Whether an episode's records are those of its route."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lives import WORLD, episodes

from doubleread.monitoring.conduct import conduct
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import ROUTES


@pytest.mark.parametrize("rule", ["disagreements", "any_recall"])
@pytest.mark.parametrize("name", [name for name, route in ROUTES.items() if not route.reads_extra])
def test_what_a_literal_replay_leaves_is_on_its_route_and_another_decision_is_not(name, rule):
    """The literal replay knows nothing of the routes' records."""
    world = replace(WORLD, arbitration=rule, prevalence=0.3)
    cases = episodes(600, 0, world=world)
    final, reads = world.replayed(cases, [name, name], [0], "ai")
    two = name in ("standard", "safety_net") or "ai_arbiter" in name or ("ai_check" in name and reads > 1)
    third = reads - 1 - np.asarray(two) > 0
    records = {"recall_1": np.where(reads > 0, cases["first"], -1), "recall_2": np.where(two, cases["second"], -1)}
    records = pd.DataFrame(records | {"recall_3": np.where(third, cases["third"], -1)})
    band, own = np.zeros(len(cases), int), ((ROUTES[name],), Programme(rule, "first"))
    done = conduct(records, band, *own)
    assert not done["off_route"].any()
    assert (done["recalled"] == final).all()
    assert (done["arbitrated"] == third).all()
    assert conduct(records.assign(final_recall=1 - final), band, *own)["off_route"].all()


def test_an_extra_read_after_single_reading_has_its_own_records():
    records = pd.DataFrame([(1, -1), (0, 0), (0, 1), (0, -1), (1, 0)], columns=["recall_1", "extra_read"])
    done = conduct(records, np.zeros(5, int), (ROUTES["extra_read"],), Programme("none", "first", 1))
    assert done["off_route"].tolist() == [0, 0, 0, 1, 1]
    assert done["unfinished"].tolist() == [False, False, False, True, False]
    assert done["recalled"][:3].tolist() == [1, 0, 1]
