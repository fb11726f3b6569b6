"""The report on each kind of programme, as a browser shows and prints it, and its figures against their tables."""

import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from advised import QUICK, advised
from briefs import ALARM, AWKWARD, UNITS, scored, shared_results
from browser import chromium
from matplotlib.image import imsave

from doubleread.config.load import settings_with
from doubleread.present.blocks import anchor
from doubleread.present.figures.gallery import DRAWINGS
from doubleread.present.names import STRATEGIES, pathway_name
from doubleread.present.report.page import Chapter, report_page
from doubleread.results.alarms import alarms_table
from doubleread.results.catalogue import REPORT_FIGURES
from doubleread.results.tables import table_of, wide
from doubleread.sharing.disclosure import SharingRules, shareable

LIKE_TRIALS = {
    "ladder": None,
    "triage_to_single": None,
    "safety_net": None,
    "replacement": {"thresholds": {"quantile": [0.9]}, "arbiter": "other_reader"},
    "replacement_system": {"routes": ["ai_reader_no", "ai_reader_yes"], "thresholds": [1], "found_share": 1},
}
ON_PATHWAYS = [kind for kind in UNITS if kind not in ("no price", "dear", "no switch", "too few", "pairing alone")] + [
    "like trials"
]
CHOSEN = ["advised", "more cancers", "several vendors", "capacity", "crowded", "like trials"]
every_kind = pytest.mark.parametrize("kind", [*ON_PATHWAYS, "pairing alone", "live", "enriched"])
FONTS = ("DejaVu Sans", "Liberation Sans", "Liberation Serif")


@cache
def results_of(kind):
    if kind in UNITS:
        return shared_results(kind)
    if kind == "live":
        shared, settings = shared_results("advised")
        month = {"month": "2025-05", "device": "all", "metric": "recall_rate", "value": 0.031, "expected": 0.03}
        switch = shared_results("switch")[0].tables["recommendation"].query("question == 'switch'")
        answers = pd.concat([shared.tables["recommendation"], switch])
        more = {"monitoring": table_of("monitoring", [month]), "alarms": alarms_table([ALARM])}
        return replace(shared, tables=shared.tables | more | {"recommendation": answers}), settings
    cohort, sections = scored(20_000, ai_own=2.5), {"pathways": LIKE_TRIALS}
    cohort = replace(cohort, info=replace(cohort.info, enriched=kind == "enriched"))
    settings = settings_with(**QUICK | sections).model_dump(mode="json", exclude_none=True)
    return shareable(advised(cohort, **sections), SharingRules(10, cohort.scores)), settings


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The file of a kind's report. A blank stands for each figure, since drawing takes seconds."""
    folder = tmp_path_factory.mktemp("reports")
    imsave(folder / "blank.png", np.ones((10, 20, 3)))

    @cache
    def write(kind):
        shared, settings = results_of(kind)
        drawn = [name for name in chain(*REPORT_FIGURES.values()) if DRAWINGS[name].possible(shared)]
        made_from = {"source": {"where": "SECRET"}, "settings": settings, "digests": {"input 1": 64 * "a"}}
        part = Chapter(shared, dict.fromkeys(drawn, folder / "blank.png"), made_from)
        (folder / f"{kind}.html").write_text(report_page([part], [], {"doubleread": "1"}), encoding="utf-8")
        return folder / f"{kind}.html"

    return write


@pytest.fixture
def page(kind, browser, written):
    assert browser.open(written(kind), 1280) == [], "it works offline"
    return browser


def texts(page, selector):
    return page.value(f"[...document.querySelectorAll({selector!r})].map(e => e.innerText)")


def table(page, title):
    """The rows under its header, but for headings."""
    rows = page.value(
        f"[...[...document.querySelectorAll('.table')].find(t => t.querySelector('h4').textContent.includes({title!r}))"
        ".querySelectorAll('tbody tr:not(.heading)')].map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert rows
    return rows


def says(text, values):
    """Whether the numbers in a text are these, each to its last digit."""
    found = list(re.finditer(r"−?\d[\d,]*(?:\.(\d+))?", text))
    return len(found) == len(values) and all(
        abs(float(number[0].replace(",", "").replace("−", "-")) - value) <= 0.5001 * 10 ** -len(number[1] or "")
        for number, value in zip(found, values, strict=True)
    )


def changes(row):
    """From a row of `evidence`, in percent."""
    return (
        100 * row[["cancers", "cancers_low", "cancers_high"]].to_numpy(float),
        -100 * row[["spared", "spared_high", "spared_low"]].to_numpy(float),
    )


@every_kind
def test_it_has_no_code_name_and_no_config_and_every_link_resolves(kind, page):
    text = page.value("[document.body.innerText, ...[...document.images].map(i => i.alt)].join(' ')")
    assert re.findall(r"\S*(?:\w_\w|@|`|\b[FT]PR\b|\bnan\b|SECRET|[{}])\S*", text) == []
    assert page.value("document.querySelectorAll('i, script, pre').length") == 0
    ids = page.value("[...document.querySelectorAll('[id]')].map(e => '#' + e.id)")
    links = page.value("[...document.links].map(a => a.getAttribute('href')).filter(href => href[0] == '#')")
    assert len(set(ids)) == len(ids)
    assert {*links, "#" + anchor(results_of(kind)[0].info.name)} <= set(ids)
    assert len(texts(page, ".finding a")) == len(texts(page, ".finding")) > 0


@every_kind
def test_nothing_is_cut_off_at_1280_px_and_no_text_is_under_12_px_on_a_phone(kind, page, written):
    cut_off = "[...document.querySelectorAll('.scroll')].filter(e => e.scrollWidth > e.clientWidth).length"
    assert page.value(cut_off) == 0
    page.open(written(kind), 390)
    assert not page.scrolls_sideways()
    assert (
        min(page.value("[...document.querySelectorAll('body *')].map(e => parseFloat(getComputedStyle(e).fontSize))"))
        >= 12
    )
    # A figure is 7.2 inches wide, and its smallest letters have 6 points.
    assert min(page.value("[...document.images].map(i => i.width)")) * 6 / (7.2 * 72) >= 12


@pytest.mark.parametrize("kind", ["crowded"])
@pytest.mark.parametrize("font", FONTS)
def test_in_print_every_row_is_on_a_page_with_its_header(kind, page, font):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    # Short pages break many more tables.
    page.value(
        "(sheet => sheet.insertRule('@page { size: 210mm 110mm }', sheet.cssRules.length))(document.styleSheets[0])"
    )
    page.value(
        f"document.body.style.fontFamily = {font!r}; document.querySelectorAll('table').forEach((table, number) =>"
        " [...table.rows].forEach((row, place) => row.cells[0].prepend(`${place ? 'row' : 'head'}${number}; `))); 0"
    )
    pages = subprocess.run(["pdftotext", "-", "-"], input=page.printed(), capture_output=True, check=True).stdout
    rows, heads = ([re.findall(rb"%s(\d+);" % mark, text) for text in pages.split(b"\f")] for mark in (b"row", b"head"))
    assert sum(map(len, rows)) == page.value("document.querySelectorAll('tbody tr').length")
    assert [set(own) for own in rows] == [set(own) for own in heads]
    assert sum(map(len, heads)) > page.value("document.querySelectorAll('table').length"), "a table spans two pages"


@pytest.mark.parametrize("kind", ON_PATHWAYS)
def test_each_option_has_the_rule_s_interval_and_the_number_that_decided_its_verdict(kind, page):
    tables = results_of(kind)[0].tables
    evidence, verdicts = (tables[name].set_index("name") for name in ("evidence", "verdicts"))
    rows = {name: cells for name, *cells in table(page, "Every pathway")}
    assert set(rows) == {pathway_name(name) for name in verdicts.index if name != "replacement_system"}
    for name, row in evidence.iterrows():
        found, recalls, reads, verdict = rows[pathway_name(name)]
        assert says(found, changes(row)[0]) and says(recalls, changes(row)[1])
        assert says(reads, [-100 * row["reads_saved"]])
        measure, value, limit = verdicts.loc[name, ["measure", "value", "limit"]]
        assert says(verdict, [100 * abs(number) for number in (value, limit) if abs(number) > 1e-9]), verdict
        if abs(value) > 1e-9:
            assert re.search("% (more|fewer)", verdict)[1] == (
                "more" if (value > 0) == ("cancers" in measure) else "fewer"
            )


@pytest.mark.parametrize("kind", CHOSEN)
def test_the_choice_is_first_and_marked_with_one_interval_and_its_two_by_two_table(kind, page):
    tables = results_of(kind)[0].tables
    question, name = tables["choices"].query("leads")[["question", "choice"]].iloc[0]
    assert question == ("pathway" if kind == "crowded" else "pathway_human_sees_all")
    assert texts(page, ".choice .headline")[0] == f"Advised: {pathway_name(name)}"
    assert page.value("document.querySelector(document.querySelector('.finding a').hash).matches('.choice.leads')")
    first = table(page, "Every pathway")[0]
    assert first[0] == texts(page, "tr.marked th")[0] == pathway_name(name)
    box = texts(page, ".choice")[0]
    if not (len(tables["vendors"])):  # whose intervals are of other results
        assert re.findall(r"\S+ \(\S+ to \S+\)", box) == first[1:3]
    margin = tables["evidence"].set_index("name").loc[name, "cancer_margin"]
    assert says(re.search(r"must not fall below (.*?%.*?%)", box)[1], [-25 * margin, -100 * margin])

    rows = table(page, "Accuracy")
    own, episodes = wide(tables["pathways"]).loc[name], tables["verdicts"].set_index("name").loc[name, "episodes"]
    assert [row[0] for row in rows[:2]] == ["Today's reading", pathway_name(name)]
    for _, *cells in rows[:2]:
        tp, fp, fn, tn = (float(cell.replace(",", "")) for cell in cells[:4])
        assert tp + fp + fn + tn == pytest.approx(episodes, abs=0.2)
        rates = 100 * np.array([tp / (tp + fn), tn / (tn + fp), (tp + fp) / episodes, tp / (tp + fp)])
        assert [float(cell.split()[0]) for cell in cells[4:]] == pytest.approx(rates, abs=0.02)
    assert rates == pytest.approx(100 * own[["sensitivity", "specificity", "recall_rate", "ppv"]].to_numpy(), abs=0.02)


@pytest.mark.parametrize("kind", ["advised", "several vendors", "too weak"])
def test_the_ladder_s_figure_and_its_alt_text_are_the_table_ladder(kind, page):
    shared = results_of(kind)[0]
    steps, alt = shared.tables["ladder"], page.value("document.images[0].alt")
    names, plots = {pathway_name(name): name for name in steps["name"]}, DRAWINGS["ladder"].make(shared).axes
    assert [title for title in names if f"{title}:" in alt] == [plot.get_title("left") for plot in plots]
    for plot in plots:
        own, lines = steps[steps["name"] == names[plot.get_title("left")]], plot.lines
        points = own[["reads_saved", "cancers_lost"]].to_numpy() * [100, 1]
        assert lines[0].get_xydata() == pytest.approx(points)
        stars = [line.get_xydata() for line in lines if line.get_marker() == "*"]
        assert np.ravel(stars) == pytest.approx(points[own["chosen"]].ravel())
        assert says(alt.partition(plot.get_title("left") + ":")[2].partition(". ")[0], np.ravel(stars))
    advised = [line.get_label() for plot in plots for line in plot.lines].count("Advised")
    assert advised == (kind != "too weak")


@pytest.mark.parametrize("kind", ["like trials"])
def test_the_papers_pathways_are_no_candidates_and_a_replay_s_blind_spot_is_named(kind, page):
    shared, theirs = results_of(kind)[0], pathway_name("replacement_system")
    cohort, papers = texts(page, "#cohort-world, #papers")
    assert theirs in papers and theirs not in cohort
    assert [trial in cohort for trial in ("MASAI", "ScreenTrustCAD", "PRAIM")] == [True] * 3
    assert "Past records cannot show such a gain" in cohort and "ScreenTrustCAD" in papers

    found, recalls, _ = DRAWINGS["pathways"].make(shared).axes
    names = [label.get_text() for label in found.get_yticklabels()]
    assert names == [row[0] for row in table(page, "Every pathway")]
    evidence = shared.tables["evidence"].set_index("name").rename(pathway_name).loc[names]
    for place, plot in enumerate((found, recalls)):
        drawn = np.concatenate([line.get_xdata() for line in plot.lines if line.get_markevery()]).reshape(-1, 5)
        expected = [sorted(changes(row)[place]) for _, row in evidence.iterrows()]
        assert np.sort(drawn[:, [0, 2, 3]]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("kind", ["pairing alone"])
def test_the_pairs_have_one_interval_in_the_answer_the_table_and_the_figure(kind, page):
    shared = results_of(kind)[0]
    answer = shared.tables["recommendation"].iloc[0]
    (figures,) = (fact.fields for fact in answer["reason"] if fact.kind == "pair_figures")
    name, recalls, cancers, verdict = table(page, "Every way of pairing")[0]
    assert name == STRATEGIES[answer["choice"]] and verdict.startswith("Advised")
    assert says(recalls, figures["recalls"]) and says(cancers, figures["cancers"])
    per_year = shared.tables["yearly"]["value"].iloc[0] / 100_000
    assert says(
        re.search(r"worst case is (\S+)", texts(page, ".finding")[0])[1], [abs(per_year * figures["cancers"][1])]
    )
    lines = DRAWINGS["pairing_advice"].make(shared).axes[0].lines
    assert any(np.allclose(line.get_xdata(), figures["recalls"][1:]) for line in lines if len(line.get_xdata()) == 2)
    named = re.findall("“(.*?)”", page.value("document.images[0].alt"))
    assert named and set(named) <= {line.get_label() for line in lines}


@pytest.mark.parametrize("kind", ["harms a group", "crowded"])
def test_the_groups_are_those_of_the_shared_table_with_their_vetoes(kind, page):
    shared, rows = results_of(kind)[0], table(page, "in each group")
    groups = shared.tables["subgroup_cancers"]
    groups = groups[groups["name"] == ("top" if kind == "harms a group" else f"my_way@{AWKWARD}")]
    assert [row[0] for row in rows] == groups["level"].tolist()
    for (_, today, _, _, added, veto), group in zip(rows, groups.itertuples(), strict=True):
        assert today == "–" or says(today, [group.detected_min, group.detected_max])
        assert added == "–" or says(added, [group.false_recalls_change_min, group.false_recalls_change_max])
        assert (veto == "Vetoes it") == (group.level == "few")
    if kind == "harms a group":
        assert 'where "ethnicity" is "few"' in texts(page, ".choice")[0]
    else:
        assert "Site (not checked: some groups are too small to tell)" in texts(page, "tr.heading")


@pytest.mark.parametrize("kind", ["like trials", "advised", "pairing alone"])
def test_the_flow_agrees_with_table_1_and_says_that_nothing_was_excluded(kind, page):
    described = dict(table(page, "Table 1")[:2])
    records, cohort, analysed, *split = texts(page, ".step > div")
    assert records == cohort == analysed == f"{described['Episodes']} episodes, {described['Cancers']} cancers"
    assert set(texts(page, ".left-out > div")) == {"None"}
    assert "No episode was excluded" in texts(page, ".flow figcaption")[0]
    parts = [[int(count.replace(",", "")) for count in re.findall(r"\d[\d,]*", part)] for part in split]
    assert says(cohort, np.sum(parts, axis=0)) if kind == "like trials" else not split


@pytest.mark.parametrize(
    ("kind", "starts"),
    [
        ("advised", ["Where should an AI go, if a person", "Only if the board lets the AI decide alone"]),
        ("capacity", ["Where should an AI go, if a person", "Only if the board", "If there is time for only 75%"]),
        ("crowded", ["Where should an AI go, if it may", "If a person must see", "If there is time", "Who should"]),
        ("switch", ["Should the new version", "Where should an AI go, if a person"]),
        ("live", ["Is the live pathway working", "Should the new version"]),
    ],
)
def test_the_questions_come_in_the_order_of_the_advice(kind, page, starts):
    asked = texts(page, ".finding .question")
    assert [question[: len(start)] for question, start in zip(asked, starts, strict=True)] == starts
    if kind == "live":
        assert texts(page, ".finding .headline")[1].startswith("Switch from")
        assert "episodes with both scores" in texts(page, ".choice")[0]
        assert len(texts(page, ".choice")) == 1, "no advice to bring in what is live"
