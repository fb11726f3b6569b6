"""A registry as people really export it gives every cancer, or a stop that names the cause."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from ingest.extracts import table

from doubleread.config.source import FollowUp
from doubleread.ingest.assemble.linkage import link
from doubleread.ingest.check.calendar import look_at_calendar
from doubleread.ingest.check.registry import uncovered
from doubleread.ingest.parse.values import Rows

FOLLOW_UP = {"until": "2022-12-31", "months": 24}


def programme(rng, size=4000, rate=0.1, closed=lambda dates: dates.year < 0, delay=20):
    """Screens of 2016 to 2020, one for each woman, and the diagnoses. A quarter of the cancers are missed."""
    dates = pd.date_range("2016-01-01", "2020-12-31")
    dates = pd.DatetimeIndex(rng.choice(dates[~closed(dates)], size))
    cancer = rng.random(size) < rate
    found = cancer & (rng.random(size) < 0.75)
    recalled = (found | (rng.random(size) < 0.04)).astype(int)
    screens = pd.DataFrame({"episode": range(size), "client": np.arange(size) + 4_000_000, "date": dates})
    screens = screens.assign(
        recall_1=recalled, recall_2=recalled, final_recall=recalled, score=rng.random(size) + cancer
    )
    waits = np.where(found, rng.gamma(3, delay / 3, size).clip(0, 150), 700 * rng.random(size) ** 0.6).astype(int)
    diagnosed = dates + pd.to_timedelta(waits, "D")
    return screens, pd.DataFrame({"client": screens["client"], "diagnosed": diagnosed})[cancer].reset_index(drop=True)


@pytest.fixture(scope="module")
def world():
    return programme(np.random.default_rng(0))


def linked(folder, screens, registry, read="read", **cancers):
    cancers |= {"file": folder.save(registry, "registry.csv"), "date": "diagnosed"}
    return getattr(folder, read)(screens, cancers=cancers, follow_up=FOLLOW_UP)


def a_third(column, change):
    return column.astype(str).mask(np.arange(len(column)) % 3 == 0, change)


def dated(rows, date, count=1):
    return rows.assign(diagnosed=[pd.Timestamp(date)] * count + list(rows["diagnosed"][count:]))


def in_utc(dates, zone="Europe/Oslo"):
    return dates.dt.tz_localize(zone).dt.tz_convert("UTC").dt.strftime("%FT%TZ")


@pytest.mark.parametrize("form", [r"\1 \2", r"\1-\2", r"\1.\2", r"00\1\2"])
def test_screens_whose_ids_are_written_in_another_way_stop(folder, world, form):
    screens, registry = world
    other = screens["client"].astype(str).str.replace(r"^(...)(.*)$", form, regex=True)
    assert "the id differs" in linked(
        folder, screens.assign(client=a_third(screens["client"], other)), registry, "refusal"
    )
    twice = pd.concat([screens, screens.assign(client=other, episode=screens["episode"] + len(screens))])
    assert "the id differs" in linked(folder, twice, registry, "refusal")


def test_ids_with_the_dash_in_another_place_are_different_women(folder, world):
    def by_centre(rows):
        number = rows["client"] - 4_000_000
        return rows.assign(client=np.where(number % 2, "1-1", "11-") + (number // 2).astype(str))

    assert linked(folder, *map(by_centre, world)).episodes["cancer"].sum() == len(world[1])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda rows: dated(rows.query("diagnosed >= '2018-01-01'"), "2009-04-02"), "diagnoses in 2016-01 to 2017-12"),
        (
            lambda rows: dated(rows.query("diagnosed < '2019-01-01'"), "2091-04-02"),
            "2091-04-02, which is in the future",
        ),
        (lambda rows: rows.query("diagnosed < '2019-01-01'"), "`follow_up: {until: 2018-12-31, months: 24}`"),
        (lambda rows: rows[rows["diagnosed"].dt.year != 2018], "0 diagnoses in 2018-01 to 2018-12"),
        (lambda rows: rows[(rows["diagnosed"].dt.year != 2018) | (rows.index % 20 == 0)], "diagnoses in 2018-0"),
        (lambda rows: rows.assign(client=a_third(rows["client"], "")), "no id, so the cancer cannot be linked"),
        (lambda rows: dated(rows, "1970-01-01"), "1 row (line 2): dated 1970-01-01, years away"),
        (lambda rows: dated(rows, "1999-09-09", 10), "10 rows (first: line 2): dated 1999-09-09"),
        (lambda rows: dated(rows, "2016-01-01", 30), "seems to stand for no date"),
        (lambda rows: rows.assign(diagnosed=in_utc(rows["diagnosed"])), "midnights in UTC"),
        (lambda rows: rows.assign(diagnosed=in_utc(rows["diagnosed"], "Europe/London")), "midnights in UTC"),
        (lambda rows: rows.assign(diagnosed=in_utc(rows["diagnosed"], "Australia/Sydney")), "midnights in UTC"),
    ],
)
def test_a_registry_that_would_lose_cancers_stops(folder, world, edit, cause):
    assert cause in linked(folder, world[0], edit(world[1]), "refusal")


@pytest.mark.parametrize(
    "written",
    [
        lambda dates: a_third(dates.dt.strftime("%Y%m%d"), dates.dt.strftime("%Y%m")),
        lambda dates: a_third(dates.dt.strftime("%Y%m%d"), dates.dt.strftime("%Y%m99")),
        lambda dates: a_third(dates.dt.strftime("%d/%m/%Y"), dates.dt.strftime("%m/%Y")),
        lambda dates: a_third(dates, dates.dt.strftime("%Y-%m-01")),
        lambda dates: dates.dt.strftime("%FT12:00:00Z"),
        lambda dates: dates.dt.tz_localize("Europe/Oslo"),
        lambda dates: (dates + pd.to_timedelta(8 + dates.index % 9, "h")).dt.strftime("%FT%TZ"),
    ],
)
def test_partial_dates_and_honest_times_in_either_file_give_every_cancer(folder, world, written):
    screens, registry = world
    cohorts = (
        linked(folder, screens, registry.assign(diagnosed=written(registry["diagnosed"]))),
        linked(folder, screens.assign(date=written(screens["date"])), registry),
    )
    assert [cohort.episodes["cancer"].sum() for cohort in cohorts] == [len(registry)] * 2


def test_a_code_includes_its_subcodes_and_a_womans_history_is_no_fault(folder, world):
    screens, registry = world
    breast = registry.assign(ICD10=np.resize(["C50", "C50.4", "c509", "C50X", "D05.1"], len(registry)))
    others = screens[["client"]].assign(
        diagnosed=screens["date"], ICD10=np.resize(["C18.7", "C5", "D50"], len(screens))
    )
    rows = pd.concat([breast, others, dated(breast[:1], "1998-03-04")])
    assert linked(folder, screens, rows, where={"ICD10": ["C50", "D05"]}).episodes["cancer"].sum() == len(registry)


def test_only_a_registrys_codes_have_subcodes(folder):
    assert len(folder.episodes(table(clinic=["C10"] * 10 + ["C101"] * 10), where={"clinic": "C10"})) == 50


def test_a_zero_among_the_dates_of_screening_stops_until_it_is_listed_as_missing(folder):
    rows = table(300, date=["1970-01-01", *pd.date_range("2018-01-01", periods=29, freq="20D").strftime("%F")])
    assert "10 episodes are dated 1970-01-01" in folder.refusal(rows)
    assert folder.episodes(rows, missing={"date": ["1970-01-01"]})["date"].isna().sum() == 10


def is_stopped(screens, registry, monthly=False):
    """Whether either calendar stops the run. The files are never written, so that many can be tried."""

    def days(dates):
        dates = dates.to_numpy("datetime64[D]")
        return (dates.astype("datetime64[M]") + np.timedelta64(14, "D") if monthly else dates).astype(float)

    values = {role: screens[role].to_numpy() for role in ("client", "final_recall")}
    values |= {"date": days(screens["date"]), "selected": np.ones(len(screens), bool)}
    lines = np.zeros(len(registry), int)
    rows = Rows({"client": registry["client"].to_numpy(), "date": days(registry["diagnosed"])}, ("file",), lines, lines)
    values |= link(values, values["client"], rows, follow_up := FollowUp(**FOLLOW_UP), {}, Counter())
    findings = look_at_calendar(values["date"]) + [
        each for each in look_at_calendar(rows["date"]) if each.kind != "stray"
    ]
    return bool(findings or uncovered(values, rows, follow_up))


HONEST = {
    "open all year": {},
    "closed each July": {"closed": lambda dates: dates.month == 7},
    "closed for the pandemic": {"closed": lambda dates: (dates >= "2020-03-15") & (dates < "2020-10-01")},
    "a van every other spring": {"closed": lambda dates: (dates.year % 2 == 1) | ~dates.month.isin([3, 4, 5])},
    "slow to diagnose": {"delay": 75},
}


@pytest.mark.parametrize("kind", HONEST)
def test_honest_programmes_of_any_size_are_not_stopped(kind):
    rng = np.random.default_rng(0)
    for size, monthly in ((100, False), (600, False), (600, True), (30_000, False), (30_000, True)):
        assert not is_stopped(*programme(rng, size, **HONEST[kind]), monthly)
