import pytest

from doubleread.config.locations import CONFIG
from doubleread.errors import InputError
from doubleread.runner.study import load_study


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "extract.csv").touch()
        (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
        return load_study([tmp_path / "study.yaml"]).cohorts

    return from_text


def test_cohorts_and_pathways_replace_the_defaults_and_all_else_merges(load, tmp_path):
    cohorts = load(
        """
        pairing: {days: 10}
        pathways: {mine: {routes: [single]}}
        cohorts:
          north: {file: extract.csv, pairing: {readers_per_day: 4}, seed: 7}
          south: {file: extract.csv, pathways: {band_pass: {thresholds: [0.2, 0.6]}}}
        """
    )
    north, south = (cohorts.pop(name).settings for name in ("north", "south"))
    assert not cohorts
    assert (north.pairing.days, north.pairing.readers_per_day, north.pairing.exams_per_day, north.seed) == (
        10,
        4,
        4000,
        7,
    )
    assert (list(north.pathways), list(south.pathways), south.pairing.readers_per_day) == (["mine"], ["band_pass"], 16)
    assert south.pathways["band_pass"].routes == ["clear", "standard", "recall"]
    assert north.costs is None


def test_paths_start_at_the_config_and_codes_stay_as_typed(load, tmp_path):
    source = load("cohorts: {2020: {file: extract.csv, where: {country: NO, unit: 007}}}")["2020"].source
    assert source.file == [str(tmp_path / "extract.csv")]
    assert source.where == {"country": ["NO"], "unit": ["007"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pairng: {}", 'Did you mean "pairing"'),
        ("pairing: {day: 3}", 'Did you mean "days"'),
        ("cohorts: {a: {file: extract.csv, colums: {}}}", 'Did you mean "columns"'),
        ("cohorts: {a: {file: gone.csv}}", "no file"),
        ("cohorts: {share: {file: extract.csv}}", "cannot name a folder"),
        ("cohorts: {../up: {file: extract.csv}}", "cannot name a folder"),
        ("pathways: {p: {routes: [clear, recal]}}", 'Did you mean "recall"'),
        ("pathways: {p: {routes: [clear, recall], thresholds: [1, 2]}}", "need 1 thresholds"),
        ("pathways: {p: {routes: [clear, single, recall], thresholds: [2, 1]}}", "must rise"),
        ("pathways: {current: {routes: [single]}}", "reserved"),
        ("pathways: {five_band: {search: {grid: 5000}}}", "over the limit"),
        ("pathways: {band_pass: {search: {goal: lowest_cost}}}", "Set `costs`"),
        ("pairing: {days: 30000, exams_per_day: 900000}", "over the limit"),
        ("inference: {level: 95}", "less than 1"),
        ("seed: 1\nseed: 2", "given twice"),
        ("cohorts: {a: {file: extract.csv, columns: {score: S}, pathways: {band_pass: {score: b}}}}", "one of: ai"),
        ("seed: [", "not valid YAML"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_every_mistake_is_reported_at_once(load):
    with pytest.raises(InputError) as caught:
        load("sed: 1\npairing: {days: 0}\ncohorts: {a: {file: gone.csv}, b: {reconstruct: denmark}}")
    assert len(caught.value.problems) == 4


@pytest.mark.parametrize("path", sorted((CONFIG / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_the_example_configs_are_valid(path):
    assert all(cohort.source.synthetic for cohort in load_study([path]).cohorts.values())
