"""Signs that linking a cancer registry would lose cancers in silence. Each of them stops the run."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.config.source import Cancers, FollowUp
from doubleread.config.vocabulary import OUTCOMES
from doubleread.ingest.assemble.linkage import Diagnoses
from doubleread.ingest.check.calendar import day_number, look_at_calendar, month_numbers, short_months
from doubleread.ingest.parse.cells import plain_ids
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.dates import only_years
from doubleread.ingest.parse.values import Rows, Values

_ZERO_DATES = (date(1960, 1, 1), date(1970, 1, 1))  # day 0 in SAS and Stata, and in most other programs
_DELAYS = range(4)  # the months that it may usually take from a screen to the diagnosis of what it found
_QUIET_MONTHS = 6  # after a screen, in which few interval cancers appear


def _spelled_otherwise(diagnoses: Diagnoses) -> np.ndarray:
    """Which diagnoses have an id that some screen writes in another way. `1-23` and `12-3` are different women."""
    plain, screened_plain = plain_ids(diagnoses.ids), plain_ids(diagnoses.screened_ids)
    alike = pc.and_(pc.is_in(screened_plain, plain.combine_chunks()), pc.not_equal(screened_plain, ""))
    screens = pa.table({"plain": screened_plain, "screened": diagnoses.screened_ids}).filter(alike).to_pandas()
    pairs = pa.table({"plain": plain, "id": diagnoses.ids}).to_pandas().merge(screens.drop_duplicates())
    differ = pairs["id"].map(sorted) != pairs["screened"].map(sorted)
    return pd.Series(diagnoses.ids).isin(pairs["id"][differ]).to_numpy()


def _id_problems(diagnoses: Diagnoses, matched: np.ndarray, header: str | None) -> list[str]:
    rows, otherwise = diagnoses.rows, _spelled_otherwise(diagnoses)
    text = (
        "the id differs from a screened woman's only in leading zeros, letter case, spaces, dashes or points. Write "
        "the ids alike in both files, as text."
    )
    problems = rows.problems(header, otherwise, text)
    if not problems and not matched.any():
        text = "no id is that of a screened woman. Set `cancers: {client: HEADER}` to the ids in `columns.client`."
        return rows.problems(header, ~matched, text)
    text = "no id, so the cancer cannot be linked. Fill it in, or delete the row if the woman was never screened."
    return problems + rows.problems(header, rows["client"] == BLANK, text)


def _date_problems(rows: Rows, header: str) -> list[str]:
    """For the diagnoses of screened women. An old one may be her history, unless its date stands for none."""
    text = "no date of diagnosis, for a woman who was screened. Fill it in."
    problems = rows.problems(header, np.isnan(rows["date"]), text)
    days = pd.DataFrame({role: rows[role] for role in ("client", "date")}).drop_duplicates()["date"].to_numpy()
    for finding in look_at_calendar(days):
        stands_for_none = finding.first in _ZERO_DATES or (finding.first == finding.last and finding.rows > 1)
        if finding.kind in ("future", "pile") or (finding.kind == "stray" and stands_for_none):
            advice = "Fill in the true dates, or delete the rows if those cancers came before the first screen."
            problems += rows.problems(header, finding.holds(rows["date"]), f"{finding.sign} {advice}")
    return problems


def unlinkable(values: Values, diagnoses: Diagnoses, setting: Cancers) -> list[str]:
    """What is wrong with the ids and dates by which the episodes in `values` would be linked."""
    rows = diagnoses.rows
    diagnosed = pc.is_in(pa.array(values["client"]), pa.array(rows["client"])).to_numpy(False)
    matched = np.isin(rows["client"], values["client"][diagnosed]) & (rows["client"] != BLANK)
    problems = _id_problems(diagnoses, matched, setting.client if isinstance(setting.client, str) else None)
    problems += _date_problems(rows.keep(matched), setting.date)
    if only_years(values["date"]) or only_years(rows["date"]):
        problems.append(
            "config, cancers: a year alone cannot tell a screen-detected cancer from an interval cancer. Export the "
            "dates of screening and of diagnosis with at least their months."
        )
    return problems


def _due(screens: np.ndarray, interval_share: float, months: int) -> np.ndarray:
    """The share of the cancers that each month should have, from its `screens`, for each delay: (delays, months)."""
    waits = np.zeros((len(_DELAYS), max(months, _QUIET_MONTHS) + 1))
    waits[_DELAYS, _DELAYS] = 1 - interval_share
    waits[:, _QUIET_MONTHS:months] += interval_share / months
    return np.array([np.convolve(screens / screens.sum(), wait) for wait in waits])


def uncovered(values: Values, rows: Rows, follow_up: FollowUp) -> list[str]:
    """A stop if the registry's `rows` lack months in which the linked episodes in `values` must have had cancers."""
    followed = values["selected"] & (values["outcome"] != BLANK) & (values["date"] <= day_number(follow_up.last_day))
    outcomes = values["outcome"][followed]
    cancers = outcomes[outcomes != OUTCOMES.index("no_cancer")]
    if not len(cancers):
        return []
    month = month_numbers(values["date"][followed])
    due = _due(
        np.bincount(month - month.min()), float(np.mean(cancers == OUTCOMES.index("interval"))), follow_up.months
    )
    if not (short := short_months(rows["date"], int(month.min()), due, len(cancers))):
        return []
    later = (rows["date"] > day_number(short.last)) & (rows["date"] <= day_number(follow_up.until))
    advice = "Export the registry for all the years, or leave out by `where` the screens whose follow-up it lacks."
    if later.sum() < short.expected / 10:
        until = np.datetime64(short.first) - 1
        advice += f" If it ends there, set `follow_up: {{until: {until}, months: {follow_up.months}}}`."
    return [
        f"{' and '.join(rows.files)}: there are {short.rows:,} diagnoses in {short.months}, where the screens should "
        f"have led to at least {short.expected:,.0f}. Women whose diagnoses are lacking would count as free of "
        f"cancer. {advice}"
    ]
