"""Row order, column order, layout and the division into files change nothing; a literal replay agrees."""

import tempfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.extracts import assert_same, per_read, read, save, table

from doubleread.config.source import Acceptable
from doubleread.ingest.datacheck import data_check
from doubleread.ingest.hashing import hash_order, hash_text

_DECISION, _READER = st.sampled_from(["0", "0", "1", "1", "", "TR"]), st.sampled_from(["A", "B", "007", "7", "NA", ""])
_EPISODE = st.fixed_dictionaries(
    {
        "outcome": st.sampled_from(["normal", "benign", "screen_detected", "interval", "next_round", ""]),
        **dict.fromkeys(["recall_1", "recall_2", "recall_3"], _DECISION),
        **dict.fromkeys(["reader_1", "reader_2"], _READER),
        "score": st.sampled_from(["0.1", "0.5", "0.75", ""]),
        "client": st.sampled_from(["c1", "c2", "c3", ""]),
        "site": st.sampled_from(["North", "NORTH", "South", ""]),
        "date": st.sampled_from(["2019-01-02", "2020-03-04", ""]),
    }
)
_KEYS = {
    "codes": {"recall": {"recall": "1", "clear": "0", "exclude": "TR"}},
    "accept_exclusions": get_args(Acceptable),
    "programme": {"arbitration": "disagreements"},
    "development": {"share": 0.4},
}
few = settings(max_examples=20, deadline=None, derandomize=True)


@st.composite
def extracts(draw):
    """Untidy episodes, with enough sound ones that no plausibility stop applies."""
    drawn = pd.DataFrame(draw(st.lists(_EPISODE, min_size=1, max_size=15)))
    drawn["episode"] = [f"x{row}" for row in range(len(drawn))]
    return pd.concat([table(80, client=[""], site=["South"], date=["2018-05-06"]), drawn], ignore_index=True)


def shuffled(rows, seed):
    return rows.sample(frac=1, random_state=seed).sample(frac=1, axis="columns", random_state=seed)


def cohort_of(*parts, **keys):
    with tempfile.TemporaryDirectory() as folder:
        return read([save(part, Path(folder, f"{n}.csv")) for n, part in enumerate(parts)], **(_KEYS | keys))


@few
@given(extracts(), st.integers(0, 1000))
def test_order_layout_and_files_change_nothing(wide, seed):
    expected, long = cohort_of(wide), shuffled(per_read(wide), seed)
    assert_same(cohort_of(shuffled(wide, seed)), expected)
    assert_same(cohort_of(long), expected)
    assert_same(cohort_of(long[:70], shuffled(long[70:], seed)), expected)


@few
@given(extracts(), st.integers(0, 1000))
def test_order_changes_nothing_without_episode_ids(wide, seed):
    wide = wide.drop(columns="episode")
    assert_same(cohort_of(shuffled(wide, seed)), cohort_of(wide))


@few
@given(extracts(), st.sampled_from(["disagreements", "any_recall"]))
def test_a_literal_replay_gives_the_same_episodes_and_the_flow_adds_up(wide, rule):
    cohort = cohort_of(wide, programme={"arbitration": rule})
    expected, reads = {}, set()
    for row in wide.itertuples():
        if row.outcome and {row.recall_1, row.recall_2} <= {"0", "1"}:
            arbitrated = row.recall_1 != row.recall_2 or (rule == "any_recall" and row.recall_1 == "1")
            final = {"0": 0, "1": 1}.get(row.recall_3 if arbitrated else row.recall_1, -1)
            cancer = row.outcome in ("screen_detected", "interval")
            expected[row.episode] = (cancer, arbitrated, final, final >= 0)
            if row.reader_1 and row.reader_2 and row.reader_1 != row.reader_2:
                reads.add((row.episode, row.reader_1, row.recall_1 == "1", 1))
                reads.add((row.episode, row.reader_2, row.recall_2 == "1", 2))
    found = cohort.episodes.set_index("episode")[["cancer", "arbitrated", "final_recall", "in_pathways"]]
    assert {episode: tuple(rest) for episode, *rest in found.itertuples()} == expected
    assert {(found.index[row], *rest) for row, *rest in cohort.reads.itertuples(index=False)} == reads

    flow = data_check(cohort)["exclusions"]
    left = flow.groupby("analysis")["remaining"].last()
    assert (flow["episodes"][0], flow["cancers"][0]) == (len(wide), wide["outcome"].str.match("screen|interval").sum())
    assert left["all"] == len(expected)
    assert left.get("pairing", left["all"]) == len(reads) / 2
    assert left.get("pathways", left["all"]) == found["in_pathways"].sum()


def literal_hash(text):
    def stir(state):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return state ^ state >> 31

    data = text.encode()
    state = stir(len(data))
    for start in range(0, len(data), 8):
        state = stir(state ^ int.from_bytes(data[start : start + 8], "little"))
    return state


@given(st.lists(st.text(max_size=30), min_size=1))
def test_the_hash_is_its_literal_definition(texts):
    assert hash_text(pa.array(["skipped", *texts])[1:]).tolist() == list(map(literal_hash, texts))


@given(st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1)))
def test_hash_order_is_a_stable_argsort(values):
    assert hash_order(np.array(values, np.uint64)).tolist() == sorted(range(len(values)), key=values.__getitem__)


def test_share_keeps_a_client_together_and_is_not_moved_by_further_episodes(folder):
    rows = table(3000, client=[f"c{number}" for number in range(1000)])
    whole = folder.episodes(rows, development={"share": 0.2})
    part = folder.episodes(rows[:500], development={"share": 0.2})
    assert whole.groupby("client")["development"].nunique().max() == 1
    assert abs(whole["development"].mean() - 0.2) < 0.04
    assert part["development"].equals(whole["development"][part.index])


def test_identical_rows_without_ids_are_split_like_any_others(folder):
    episodes = folder.read(table(3000).drop(columns="episode"), development={"share": 0.5}).episodes
    assert episodes.groupby("score:ai")["development"].mean().between(0.4, 0.6).all()
