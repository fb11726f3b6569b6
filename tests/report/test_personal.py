"""Groupings whose levels are people are found from the data, and honest ones are left alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import screening, with_columns

from doubleread.sharing.personal import personal_groupings

COHORT = screening(6000, np.random.default_rng(0), prevalence=0.03)
EPISODES, SIZE = COHORT.episodes, len(COHORT.episodes)
SEATS = COHORT.reads["reader"].cat.codes.to_numpy().reshape(-1, 2)
NAMES = np.array(["Anna Berg", "Bo Dahl", "Cy Eng", "Di Falk", "Ed Gran", "Fay Holm"])
ROW, CLIENT = np.arange(SIZE), EPISODES["client"].to_numpy()
UNMAPPED = replace(COHORT, reads=pd.DataFrame())


def is_personal(values, cohort=COHORT, header="Unit"):
    site = pd.Categorical(np.asarray(values).astype(str))
    return personal_groupings(with_columns(cohort, site=site), {"site": header}) == ("site",)


def chance(levels, seed=1):
    return np.random.default_rng(seed).integers(levels, size=SIZE)


def read_by(seats, **columns):
    reader = pd.Categorical([f"R{number}" for number in np.ravel(seats)])
    return replace(COHORT, reads=COHORT.reads.assign(reader=reader, **columns))


PERSONAL = {
    "first reader's number": SEATS[:, 0],
    "second reader's full name": NAMES[SEATS[:, 1]],
    "with slips": NAMES[np.where(ROW % 20, SEATS[:, 0], chance(6))],
    "mostly blank": np.where(ROW % 4, "missing", NAMES[SEATS[:, 0]]),
    "reader and year": 2 * SEATS[:, 0] + chance(2),
    "one reader against the rest": np.where(SEATS[:, 0] == 0, "Anna Berg", "other"),
    "one reader, and blanks": np.where(SEATS[:, 0] == 0, "Anna Berg", "missing"),
    "one of the two readers": NAMES[SEATS[ROW, chance(2)]],
    "the pair": SEATS.min(axis=1) * 6 + SEATS.max(axis=1),
    "arbiter": np.where(EPISODES["arbitrated"], NAMES[chance(3)], "missing"),
    "arbiter, half filled": np.where(EPISODES["arbitrated"] & (ROW % 2 == 0), "Anna Berg", "-"),
    "ids of those on duty": np.array(["r1", "R2 (duty)", "locum", "none", "missing"])[chance(5)],
    "titles": np.array(["Dr Berg", "prof. Dahl"])[chance(2)],
    "some clients": np.where(CLIENT < 12, CLIENT.astype(str), "missing"),
    "nine levels for ten clients": np.where(CLIENT < 10, CLIENT.clip(1).astype(str), "missing"),
    "unmapped patient numbers": np.where(ROW < 377 * 3, (ROW // 3).astype(str), "missing"),
    "21 levels of 9": np.where(ROW < 21 * 9, (ROW // 9).astype(str), "missing"),
}
HONEST = {
    "devices": chance(3),
    "one site": np.zeros(SIZE, int),
    "sixty sites": chance(60),
    "a large site and a tiny one": ROW < 3,
    "countries, most of them rare": np.where(ROW < 200, ROW // 2, 100 + chance(3)),
    "density, which follows the score": np.digitize(EPISODES["score:ai"], [-1, 0, 1]),
    "tumour": np.where(EPISODES["cancer"], chance(3), 3),
    "a name that starts like a title": np.array(["Drammen", "Dresden", "Dr Gray's"])[chance(3)],
    "rare levels that hold just half": np.where(ROW < 200, np.minimum(ROW // 2, 50).astype(str), "missing"),
    "eight levels for ten clients": np.where(CLIENT < 10, CLIENT.clip(2).astype(str), "missing"),
    "20 levels of 9": np.where(ROW < 20 * 9, (ROW // 9).astype(str), "missing"),
    "21 levels of 10": np.where(ROW < 21 * 10, (ROW // 10).astype(str), "missing"),
    "a rare kind of case that is always arbitrated": EPISODES["arbitrated"] & (EPISODES["arbitrated"].cumsum() % 9 < 2),
}


@pytest.mark.parametrize("kind", PERSONAL)
def test_a_grouping_of_people_is_found(kind):
    assert is_personal(PERSONAL[kind])


@pytest.mark.parametrize("cohort", [COHORT, UNMAPPED], ids=["mapped", "unmapped"])
@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_grouping_is_kept(kind, cohort):
    assert not is_personal(HONEST[kind], cohort)


@pytest.mark.parametrize("seat", [0, 1])
def test_readers_are_found_by_their_decisions_where_no_reader_is_mapped(seat):
    assert is_personal(NAMES[SEATS[:, seat]], UNMAPPED)


def test_a_header_counts_only_where_no_reader_is_mapped():
    assert is_personal(chance(6), UNMAPPED, "Läsare 1")
    assert not is_personal(chance(6), COHORT, "Reader's site")
    named = with_columns(UNMAPPED, **{"group:First Reader": pd.Categorical(NAMES[chance(6)])})
    assert personal_groupings(named, {}) == ("First Reader",)


def disagreeing(*levels):
    """Whether levels with so many recalls by the first reader alone, and by the second alone, are taken for readers."""
    level, first = np.repeat(np.divmod(np.arange(2 * len(levels)), 2), np.ravel(levels), axis=1)
    episodes = pd.DataFrame({"recall_1": 1 - first, "recall_2": first, "arbitrated": False, "cancer": False})
    return is_personal(level, replace(UNMAPPED, episodes=episodes))


def test_a_difference_between_the_seats_must_be_both_clear_and_large():
    assert disagreeing((62, 38), (38, 62)) and not disagreeing((61, 39), (39, 61))
    assert disagreeing((5510, 4490), (4490, 5510)) and not disagreeing((5490, 4510), (4510, 5490))
    assert not disagreeing((900, 100), (90, 10))
    assert not disagreeing(*[(110, 90), (90, 110)] * 100, *[(115, 85), (85, 115)] * 20)


@pytest.mark.filterwarnings("error")
def test_nothing_is_divided_by_nil_where_only_one_seat_ever_recalls_alone():
    assert not disagreeing((50, 0), (50, 0))


@pytest.mark.parametrize("team", [2, 3, 6])
def test_sites_whose_readers_keep_to_them_are_kept(team):
    site, first = chance(3), chance(team, 2)
    seats = team * site[:, None] + np.column_stack([first, (first + 1 + chance(team - 1, 3)) % team])
    assert not is_personal(site, read_by(seats))
    assert is_personal(seats[:, 1], read_by(seats))


def test_two_readers_in_fixed_seats_are_a_team_only_at_a_place():
    site = chance(3)
    teams = read_by(2 * site[:, None] + [0, 1])
    assert not is_personal(site, teams)
    assert is_personal(site, teams, "First reader")
    columns = dict.fromkeys(["group:who", "device"], pd.Categorical(NAMES[site]))
    assert personal_groupings(with_columns(teams, **columns), {}) == ("who",)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_column_of_one_seat_is_found_where_the_readers_mostly_read_with_each_other(seat):
    own = chance(2)
    seats = np.column_stack([own, np.where(ROW % 4, 1 - own, 2)])
    assert is_personal(own, read_by(seats[:, ::-1] if seat else seats))


@pytest.mark.parametrize(
    ("size", "own", "elsewhere", "personal"),
    [(10, 9, 5, True), (10, 8, 0, False), (10, 10, 6, False), (9, 9, 0, False)],
)
def test_a_level_s_own_reader_reads_nine_in_ten_of_it_and_at_most_half_of_the_rest(size, own, elsewhere, personal):
    level = np.select([size > ROW, size + 10 > ROW], ["small", "other"], "missing")
    first = np.where((own > ROW) | ((size <= ROW) & (size + elsewhere > ROW)), 0, 1 + ROW % 5)
    unknown_clients = replace(read_by(np.column_stack([first, 6 + ROW % 5])), episodes=EPISODES.drop(columns="client"))
    assert is_personal(level, unknown_clients) == personal


def test_a_reader_who_reads_everything_makes_no_grouping_personal():
    led = read_by(np.column_stack([0 * ROW, 1 + chance(4, 2)]))
    assert not is_personal(chance(3), led)
    assert not is_personal(HONEST["one site"], led)


def test_one_site_in_three_with_a_sole_first_reader_is_not_enough():
    site = chance(3)
    assert not is_personal(site, read_by(np.column_stack([np.where(site == 0, 9, SEATS[:, 0]), SEATS[:, 1]])))


def test_a_reader_study_s_column_of_readers_is_found():
    assert is_personal(NAMES[SEATS[:, 0]], read_by(SEATS, position=0))


@pytest.mark.parametrize("ids", [["A", "B", "C", "D", "E", "F"], ["11", "12", "13", "14", "15", "16"]])
def test_devices_may_have_the_same_letters_or_numbers_as_readers(ids):
    cohort = replace(COHORT, reads=COHORT.reads.assign(reader=COHORT.reads["reader"].cat.rename_categories(ids)))
    assert not is_personal(np.array(ids)[chance(3)], cohort)


def test_a_tumour_s_type_is_kept_where_nearly_every_cancer_was_arbitrated():
    arbitrated = EPISODES["cancer"] | (ROW % 50 == 0)
    assert not is_personal(HONEST["tumour"], with_columns(COHORT, arbitrated=arbitrated))
