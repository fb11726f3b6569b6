"""Outcomes from a cancer registry's diagnoses, linked to episodes by woman and date."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.config.source import Cancers, FollowUp
from doubleread.config.vocabulary import OUTCOMES
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.dates import only_months, only_years
from doubleread.ingest.parse.keys import client_numbers
from doubleread.ingest.parse.values import Rows, Values

# The start of the names of this step's counts, which the data check shows as a section of their own.
LINKAGE = "linkage:"
ASSESSMENT_MONTHS = 6
_CHANCE = 1e-5  # that all the cancers miss a period, below which the registry is taken not to cover it


@dataclass(frozen=True)
class Diagnoses:
    """The registry's `rows`, with the roles client and date, and each woman's id as it was written."""

    rows: Rows
    ids: pa.ChunkedArray


def _events(client: np.ndarray, days: np.ndarray, name: str, monthly: bool) -> pd.DataFrame:
    """`turn` puts screens and diagnoses in order. Where days are not known, it is the month."""
    dates = days.astype(np.int64).astype("datetime64[D]")
    turn = (dates.astype("datetime64[M]") if monthly else dates).astype(np.int64)
    return pd.DataFrame({"client": client, name: dates.astype("datetime64[s]"), "turn": turn})


def _latest(diagnoses: pd.DataFrame, episodes: pd.DataFrame, months: int) -> tuple[np.ndarray, np.ndarray]:
    """The woman's latest episode up to each diagnosis if that is within `months`, and whether she had one at all."""
    found = pd.merge_asof(diagnoses, episodes, on="turn", by="client")
    within = found["diagnosed"] <= found["screened"] + pd.DateOffset(months=months)
    return found["episode"].where(within, BLANK).to_numpy(np.int64), found["episode"].notna().to_numpy()


def _nearly_matching(ids: pa.ChunkedArray, clients: pa.Array) -> np.ndarray:
    """Which of the `ids` would be a screened woman's if they were written in another usual way."""
    forms = [pc.binary_join_element_wise("0" * zeros, ids, "") for zeros in range(1, 5)]
    forms += [pc.utf8_ltrim(ids, "0"), pc.utf8_upper(ids), pc.utf8_lower(ids)]
    forms.append(pc.replace_substring_regex(ids, r"[ -]", ""))
    numbers = pa.array(np.concatenate([client_numbers(form) for form in forms]))
    return pc.is_in(numbers, clients.filter(pc.is_in(clients, numbers))).to_numpy(False).reshape(len(forms), -1).any(0)


def _uncovered(screened: np.ndarray, diagnosed: np.ndarray, cancers: int, months: int, file: str) -> list[str]:
    """A stop for each end of the years of screening that the registry does not reach."""
    first, last = (np.datetime64(int(day), "D") for day in (diagnosed.min(), diagnosed.max()))
    until = last.astype("datetime64[M]") + 1 - np.timedelta64(1, "D")
    early, late = (screened < diagnosed.min() - 31 * ASSESSMENT_MONTHS).sum(), (screened > diagnosed.max()).sum()
    signs = (
        (
            early,
            f"long before its first diagnosis, in {first.astype('datetime64[Y]')}",
            "Keep the later years by `where`",
        ),
        (late, "after its last diagnosis", f"Set `follow_up: {{until: {until}, months: {months}}}`"),
    )
    return [
        f"{file}: {episodes:,} episodes lie {when}, so they would all count as free of cancer. {advice}, or export "
        "the registry for all the years."
        for episodes, when, advice in signs
        if episodes and max(1 - episodes / len(screened), 0.1) ** cancers < _CHANCE
    ]


def _id_problems(diagnoses: Diagnoses, matched: np.ndarray, clients: np.ndarray, setting: Cancers) -> list[str]:
    rows, header = diagnoses.rows, setting.client if isinstance(setting.client, str) else None
    nearly = np.zeros(len(rows), bool)
    nearly[~matched] = _nearly_matching(diagnoses.ids.filter(~matched), pa.array(clients[clients != BLANK]))
    if nearly.any():
        text = "the id differs from a screened woman's only in leading zeros, letter case, spaces or dashes."
        return rows.problems(header, nearly, f"{text} Write the ids alike in both files, as text.")
    text = "no id is that of a screened woman. Set `cancers: {client: HEADER}` to the ids that `columns.client` has."
    return [] if matched.any() else rows.problems(header, ~matched, text)


def link(
    values: Values, keys: np.ndarray, diagnoses: Diagnoses, setting: Cancers, follow_up: FollowUp, counts: Counter[str]
) -> tuple[np.ndarray, list[str]]:
    """Each episode's outcome, and what is wrong. Episodes that are left out later still take their own diagnoses.

    A recalled woman who is diagnosed within six months has a screen-detected cancer. Any other diagnosis within
    `follow_up.months` is an interval cancer of her latest episode before it. Where that episode has no decision on
    record, a diagnosis within six months is a plain cancer.
    """
    client, day, rows = values["client"], values["date"], diagnoses.rows
    known = (client != BLANK) & ~np.isnan(day)
    outcome = np.where(known, OUTCOMES.index("no_cancer"), BLANK).astype(np.int8)
    diagnosed_women = pc.is_in(pa.array(client), pa.array(rows["client"])).to_numpy(False) & (client != BLANK)
    matched = np.isin(rows["client"], client[diagnosed_women])
    problems = _id_problems(diagnoses, matched, client, setting)
    text = "no date of diagnosis, for a woman who was screened. Fill it in."
    problems += rows.problems(setting.date, matched & np.isnan(rows["date"]), text)
    if only_years(day) or only_years(rows["date"]):
        problems.append(
            "config, cancers: a year alone cannot tell a screen-detected cancer from an interval cancer. Export the "
            "dates of screening and of diagnosis with at least their months."
        )
    if problems:
        return outcome, problems

    monthly, theirs = only_months(day) or only_months(rows["date"]), np.flatnonzero(diagnosed_women & known)
    final = values.get("final_recall", np.full(len(day), BLANK))
    recalled = (final == 1) | (values.get("extra_read", BLANK) == 1)
    episodes = _events(client[theirs], day[theirs], "screened", monthly).assign(episode=theirs)
    # Of two episodes on one day, the one that counts does not depend on the order of the rows.
    episodes = episodes.iloc[np.lexsort((keys[theirs], final[theirs] != EXCLUDED, day[theirs]))]
    found = _events(rows["client"][matched], rows["date"][matched], "diagnosed", monthly)
    found = found.sort_values("diagnosed", ignore_index=True)

    detected, _ = _latest(found, episodes[recalled[episodes["episode"]]], ASSESSMENT_MONTHS)
    soon, _ = _latest(found, episodes, min(ASSESSMENT_MONTHS, follow_up.months))
    latest, screened_before = _latest(found, episodes, follow_up.months)
    linked = np.where(detected == BLANK, latest, detected)
    undecided = (soon != BLANK) & (final[soon] != 0)
    kinds = np.select(
        [detected != BLANK, undecided],
        [OUTCOMES.index("screen_detected"), OUTCOMES.index("cancer")],
        OUTCOMES.index("interval"),
    )
    cancers, first = np.unique(linked[linked != BLANK], return_index=True)
    outcome[cancers] = kinds[linked != BLANK][first]

    first_diagnosis = found.groupby("client")["turn"].min()
    tally = {
        "diagnoses": len(rows),
        "linked_to_an_episode": len(cancers),
        "of_an_episode_that_has_one_already": (linked != BLANK).sum() - len(cancers),
        "of_no_screened_woman": (~matched).sum(),
        "before_her_first_episode": (~screened_before).sum(),
        "too_long_after_her_latest_episode": (screened_before & (linked == BLANK)).sum(),
        "second_diagnoses": found["client"].duplicated().sum(),
        "episodes_after_a_diagnosis": (episodes["turn"] > episodes["client"].map(first_diagnosis)).sum(),
    }
    counts.update({LINKAGE + name: int(count) for name, count in tally.items()})
    followed = known & values["selected"] & (day <= np.datetime64(follow_up.last_day, "D").astype(int))
    diagnosed = rows["date"][~np.isnan(rows["date"])]
    return outcome, _uncovered(
        day[followed], diagnosed, int(followed[cancers].sum()), follow_up.months, " and ".join(rows.files)
    )
