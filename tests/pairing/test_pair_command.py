import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import all_pairs, fitted_readers, random_readers, read_cases
from click.testing import CliRunner

from doubleread.cli import cli
from doubleread.config.load import settings_with
from doubleread.errors import InputError
from doubleread.pairing.advice import advise
from doubleread.pairing.daily import pair_day
from doubleread.pairing.optimal import Matcher, pair_cost
from doubleread.pairing.strategies import sorted_pairs
from doubleread.readers.shrunk import fit_shrunk
from doubleread.results.tables import read_table

NAMES = ("007", "7", "=A1", "NA", "R4", "R5", "R6", "R7")


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    reads = replace(read_cases(random_readers(8, rng), all_pairs(8), 1000, 50_000, rng), names=NAMES)
    sites = {name: "north" if i < 3 else "south" for i, name in enumerate(NAMES)}
    return fitted_readers(
        fit_shrunk(reads, 100, rng),
        tpr_weight=0.05,
        sites=sites,
        verdicts={"optimal": "worse", "similar_fpr": "better"},
    )


@pytest.fixture
def pair(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted.save("results/test/pairing_model.json")

    def run(*arguments):
        result = CliRunner().invoke(cli, ["pair", *arguments, "--output", "out.csv"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        table = read_table("out.csv")
        paired = table.dropna(subset="partner")
        return set(map(frozenset, paired[["reader", "partner"]].to_numpy())), table, result.output

    return run


def test_it_prints_and_saves_the_best_pairs_whatever_the_order_of_the_names(pair, fitted):
    best = Matcher(8).match(pair_cost(fitted.posterior.mean_either, 0.05))
    pairs, table, printed = pair(*reversed(NAMES))
    assert pairs == {frozenset((NAMES[j], NAMES[k])) for j, k in best}
    assert f"FPR {100 * table['day_fpr_change'][0]:+.2f} points" in printed
    assert "Synthetic" in printed


@pytest.mark.parametrize("strategy", ["similar_fpr", "opposite_tpr", "similar_total"])
def test_the_paper_s_rules_can_be_asked_for(pair, fitted, strategy):
    (expected,) = sorted_pairs(strategy, np.arange(8)[None], fitted.posterior.rates.mean(axis=0))
    assert pair(*NAMES, "--strategy", strategy)[0] == {frozenset((NAMES[j], NAMES[k])) for j, k in expected}


@pytest.mark.parametrize(("level", "shown", "place"), [(0.8, "80%", 9), (0.975, "97.5%", 1)])
def test_the_intervals_have_the_level_of_the_run(pair, fitted, level, shown, place):
    settings = settings_with(inference={"level": level}, pairing={"days": 2})
    stored, _ = advise(fitted, settings.pairing, settings.inference, 1)
    stored.save("model.json")
    printed = pair(*NAMES, "--model", "model.json")[2]
    ordered = 100 * np.sort(pair_day(stored, "today", NAMES).gain[:, 1])
    assert f"with {shown} intervals" in printed
    assert f"({ordered[place]:+.2f} to {ordered[-1 - place]:+.2f})" in printed


def test_a_model_file_without_a_level_gives_95_percent_intervals(pair):
    path = Path("results/test/pairing_model.json")
    whole, saved = pair(*NAMES)[1], json.loads(path.read_text())
    del saved["level"]
    Path("model.json").write_text(json.dumps(saved))
    _, table, printed = pair(*NAMES, "--model", "model.json")
    assert "with 95% intervals" in printed
    assert table.equals(whole)


def test_it_says_when_the_run_favours_another_strategy(pair):
    assert "--strategy similar_fpr" in pair(*NAMES)[2]
    assert "Caution" not in pair(*NAMES, "--strategy", "similar_fpr")[2]


def test_the_spare_reader_changes_from_day_to_day(pair):
    days = [pair(*NAMES[:5], "--day", f"day {day}")[1] for day in range(12)]
    spares = [table["reader"][table["partner"].isna()].item() for table in days]
    assert len(set(spares)) >= 4


def test_rules_are_kept(pair):
    banned = next(iter(pair(*NAMES)[0]))
    pairs = pair(*NAMES, "--apart", *banned)[0]
    assert banned not in pairs
    assert len(pairs) == 4
    pairs = pair(*NAMES, "--same-site")[0]
    assert len(pairs) == 3
    assert all(len(each & set(NAMES[:3])) != 1 for each in pairs)
    assert len(pair(*NAMES, "--same-site", "--site", "R7", "north")[0]) == 4


def test_a_new_reader_must_be_declared(pair):
    with pytest.raises(InputError, match='Did you mean "R5"'):
        pair("R4", "r5")
    assert "Newcomer" in set().union(*pair("R4", "R5", "R6", "--new", "Newcomer")[0])


def test_a_rota_gives_a_list_for_each_day(pair, tmp_path):
    rows = [
        f"{day};{name}" for day, names in (("Mon", NAMES[:4]), ("Tue", NAMES[2:]), ("Wed", NAMES[:1])) for name in names
    ]
    (tmp_path / "rota.csv").write_text("\n".join(["Day;Reader", *rows]), encoding="utf-8-sig")
    table = pair("--rota", "rota.csv")[1]
    assert table.groupby("day").size().to_dict() == {"Mon": 2, "Tue": 3, "Wed": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["R4"], "No pair can"),
        (["R4", "R4"], "twice"),
        (["R4", "R5", "--apart", "R4", "R5"], "No pair can"),
        ([], "--rota"),
    ],
)
def test_an_impossible_day_gets_a_message(pair, arguments, message):
    with pytest.raises(InputError, match=message):
        pair(*arguments)
