"""Each kind of brief, as a browser shows and prints it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from briefs import AWKWARD, LIVE, POOLED, STARTS, made, shared_results
from browser import chromium

from doubleread.present.brief.page import brief_page
from doubleread.results.catalogue import TABLES
from doubleread.results.specs import Meaning

every_kind = pytest.mark.parametrize("kind", STARTS)
CHANGES = {
    "Cancers found": "cancers_found",
    "Women recalled needlessly": "fp",
    "Reads by people": "human_reads",
    "Readers' hours": "hours",
    "Cost before the AI's price, GBP": "cost_before_ai",
    "Cost in all, GBP": "cost",
}
NO_CHANGE = {"too few", "too weak", "harms a group", "single reading", "pooled, too few", *LIVE}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def page(kind, browser, tmp_path):
    (tmp_path / "brief.html").write_text(made(kind)[1], encoding="utf-8")
    assert browser.open(tmp_path / "brief.html") == [], "it works offline"
    return browser


def statements(page):
    """Each label, with its sentence and its detail."""
    script = (
        "[...document.querySelectorAll('dt')].map(e => [e, ...e.nextElementSibling.children].map(e => e.textContent))"
    )
    return {label: (headline, " ".join(detail)) for label, headline, *detail in page.value(script)}


def main_risk(said):
    (risk,) = [headline for label, (headline, _) in said.items() if label.startswith("The main risk")]
    return risk


def numbers(text):
    """Each with half of its last digit."""
    found = re.finditer(r"\d[\d,]*(?:\.(\d+))?", text)
    return [(float(match[0].replace(",", "")), 0.5001 * 10 ** -len(match[1] or "")) for match in found]


def main_option(kind):
    """The rows of `yearly` for today, and for the option that the page's table is about."""
    tables = made(kind)[0]
    name = "ladder"
    if kind not in POOLED:
        choices = tables["recommendation"].set_index("question")["choice"]
        lead = tables["choices"].query("leads")["question"].tolist() if "choices" in tables else []
        name = next(
            choice for choice in choices.reindex([*lead, "capacity", "pairing"]).dropna() if choice != "current"
        )
    yearly = tables["yearly"].set_index(["name", "metric"]).sort_index()
    return yearly.loc["random" if kind == "pairing alone" else "current"], yearly.loc[name]


@every_kind
def test_it_leads_with_one_sentence_prints_on_two_pages_and_fits_a_phone(kind, page):
    said = statements(page)
    headline, _ = next(iter(said.values()))
    assert headline.startswith(STARTS[kind])
    assert ". " not in headline
    if kind not in LIVE:
        risk = main_risk(said)
        assert ". " not in risk and numbers(risk) and len(risk.split()) < 40
    assert page.value("document.querySelectorAll('i, script').length") == 0
    assert not page.scrolls_sideways()
    sizes = "e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM ? e.getScreenCTM().a : 1)"
    assert min(page.value(f"[...document.querySelectorAll('body *')].map({sizes})")) >= 12
    assert page.printed_pages() <= 2
    page.press("Tab")
    link = page.value("document.activeElement.getAttribute('href')")
    assert link == "forest.png" if kind in POOLED else link.startswith("report.html#cohort-")


@every_kind
def test_it_holds_no_code_name_or_jargon_and_says_that_it_is_synthetic(kind, page):
    text = page.value("document.body.textContent").replace(AWKWARD, "")
    jargon = r"(?i)\w_\w|@|sensitivity|specificity|threshold|imput|\b[FT]PR\b|\bnan\b|episode|margin|arbit|ladder"
    assert re.findall(jargon, text) == []
    assert "Synthetic data" in text


@pytest.mark.parametrize("kind", [kind for kind in STARTS if kind not in NO_CHANGE])
def test_its_table_its_risk_and_its_picture_give_the_figures_of_the_table_yearly(kind, page):
    today, option = main_option(kind)
    header, *body = page.value(
        "[...document.querySelector('table').rows].map(r => [...r.cells].map(c => c.textContent))"
    )
    assert header[1:] == ["Today", "Expected change", "Worst case"]
    assert len(body) >= 3
    for label, now, expected, worst in body:
        metric = CHANGES[label]
        limit = option.loc[metric, "difference_low" if metric == "cancers_found" else "difference_high"]
        changes = option.loc[metric, "difference"], option["difference"].get(f"{metric}_at_worst", limit)
        ((shown, half),) = numbers(now)
        assert shown == pytest.approx(option.loc[metric, "value"] - option.loc[metric, "difference"], abs=half)
        assert shown == pytest.approx(today.loc[metric.removesuffix("_before_ai"), "value"], rel=0.05)
        for cell, change in zip((expected, worst), changes, strict=True):
            ((shown, half),) = numbers(cell) or [(0, 1e-9)]
            assert (shown if cell.endswith("more") else -shown) == pytest.approx(change, abs=half), (label, cell)
        direction = 1 if metric == "cancers_found" else -1
        assert direction * changes[1] <= direction * changes[0] + 1e-9, "the worst case is no better than expected"
    risk = main_risk(statements(page))
    assert f"worst case is {body[kind == 'more cancers'][3]}" in risk
    if alt := page.value("document.querySelector('svg')?.getAttribute('aria-label') ?? ''"):
        assert body[0][2] in alt
        assert page.value("document.querySelectorAll('circle').length") == 1


@pytest.mark.parametrize("kind", ["advised", "several vendors", "too few", "too weak", "held down"])
def test_the_picture_s_curve_is_the_table_ladder_and_the_advice_lies_on_it(kind, page):
    tables = made(kind)[0]
    path = page.value("[...document.querySelectorAll('path.expected')].at(-1).getAttribute('d')")
    x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", path), float).T
    steps = tables["ladder"].query("name in ('ladder', 'ladder@y')")[: len(x)]
    assert np.corrcoef(x[:-1], steps["reads_saved"][:-1])[0, 1] == pytest.approx(1, abs=1e-3)
    assert pd.Series(-y[:-1]).rank().tolist() == steps["cancers_lost"][:-1].rank().tolist()
    marked = page.value("[...document.querySelectorAll('circle')].map(c => [c.cx.baseVal.value, c.cy.baseVal.value])")
    chosen = np.flatnonzero(steps["chosen"])
    assert np.ravel(marked) == pytest.approx(np.ravel([x[chosen], y[chosen]]), abs=0.11)


@pytest.mark.parametrize("kind", [kind for kind in STARTS if kind not in LIVE])
def test_every_number_in_its_statements_is_in_a_table(kind, page):
    tables = made(kind)[0]
    yearly = tables["yearly"]
    known = [yearly.select_dtypes("number"), yearly["value"] - yearly["difference"], [100_000]]
    if "verdicts" in tables:
        known.append([tables["verdicts"]["score"].nunique()])
    shares = [yearly["difference"] / (yearly["value"] - yearly["difference"]), [0.75, 0.8]]  # the last are capacities
    if "bands" in tables:
        bands = tables["bands"].assign(one=tables["bands"]["acts_as"].str.contains("single|ai_reader|ai_check_no"))
        bands = bands.assign(
            extra=bands["acts_as"].str.contains("safety"), settle=bands["acts_as"].str.contains("ai_arb")
        )
        shares += [bands["share"], *(bands.groupby(["name", by])["share"].sum() for by in ("one", "extra", "settle"))]
        known += [
            tables["choices"]["cancers_needed"].astype(float),
            tables["data_check"].query("name == 'cohort'")["value"],
        ]
    if kind in POOLED:
        known += [
            tables["units"]["cancers"],
            [len(tables["recommendation"]), (tables["recommendation"]["share"] > 0).sum()],
        ]
        shares.append(tables["recommendation"]["share"])
    fields = [
        value for reason in tables["recommendation"]["reason"] for fact in reason for value in fact.fields.values()
    ]
    fields += [part for value in fields if isinstance(value, list | tuple) for part in value]
    fields += [part for value in fields if isinstance(value, dict) for part in value.values()]
    stated = [value for value in fields if isinstance(value, int | float)]
    known, shares = (np.abs(np.concatenate([*map(np.ravel, parts), stated])) for parts in (known, shares))
    for label, sentences in statements(page).items():
        for words in re.findall(r"\d[\d,]*(?:\.\d+)?%?", " ".join([label, *sentences])):
            ((shown, half),) = numbers(words)
            assert (np.abs((100 * shares if words.endswith("%") else known) - shown) <= half).any(), words


@pytest.mark.parametrize(
    ("kind", "label", "words"),
    [
        (
            "advised",
            "Money",
            r"Before the AI's price, it would save GBP [\d,]+ a year; after that price, it would save",
        ),
        ("no price", "Money", r"it would save GBP [\d,]+ a year\. The full price .* not known\. It breaks even if"),
        (
            "dear",
            "Money",
            r"price, it would cost an extra .* not pay for itself.* breaks even only .* on top of its yearly fee",
        ),
        ("more cancers", "Money", r"Each extra cancer found is expected to cost GBP"),
        ("advised", "Only if the board lets the AI decide alone", r"clear \d+% of mammograms unread.* worst case"),
        ("capacity", "To manage with 75% of today's reading time", r"worst case.* Without an AI, .* miss \d+ cancers"),
        ("no safe capacity", "To manage with 75% of today's reading time", r"^Nothing that fits .* with no AI"),
        ("pairing alone", "Who reads with whom", r"^Change the pairs.* Each day, .* doubleread pair --cohort world"),
        ("no safe capacity", "The main risk if reading time is cut", r"fewer cancers a year"),
        ("several vendors", "The advice", r"chosen from 3 AIs"),
        ("pooled", "Are the units alike?", r"^No: at <i>W,"),
        ("live with an alarm", "Alarm: act now", r"on the machine “B”\. It was about 62% .* Check for a new version"),
    ],
)
def test_each_reader_finds_her_answer(kind, page, label, words):
    assert re.search(words, " ".join(statements(page)[label]))


def test_it_names_one_trial_the_unit_costs_and_what_was_not_checked():
    text = made("advised")[1]
    assert text.count("It needs") == 1
    assert "no group is clearly harmed" in text
    assert "no group is clearly harmed" not in made("no safe capacity")[1]
    assert "A read costs GBP 6" in text
    assert "It was not checked by type of tumour" in text
    assert re.search(r"ethnicity.* is .*few.*, it gives \d+5 to \d+5 more needless recalls", made("harms a group")[1])


@pytest.mark.parametrize("kind", LIVE)
def test_after_go_live_it_neither_endorses_the_ai_nor_speaks_of_a_trial(kind):
    assert re.findall("(?i)use the AI|bring in|chang(?:e|ing) nothing|trial", made(kind)[1]) == []


def test_it_takes_nothing_from_a_table_by_level_so_the_attack_on_the_workbook_covers_it():
    (shared, settings), text = shared_results("crowded"), made("crowded")[1]
    by_level = {name for name, spec in TABLES.items() if spec.meaning(Meaning.LEVEL, Meaning.PART)}
    assert {"subgroups", "thresholds"} <= by_level & set(shared.tables)
    fewer = replace(shared, tables={name: table for name, table in shared.tables.items() if name not in by_level})
    assert brief_page(fewer, settings).partition("<footer")[0] == text.partition("<footer")[0]


@pytest.mark.parametrize("kind", ["switch", "no switch"])
def test_whichever_version_it_advises_is_checked_by_group(kind):
    assert "no group is clearly harmed" in made(kind)[1]


def test_it_names_the_group_that_holds_a_ladder_down_and_gives_its_loss_only_as_a_range():
    assert re.search(r"goes no further.* is .*lobular.*, it loses \d*5 to \d*5 of the \d+0 or so", made("held down")[1])


def test_a_step_that_is_made_to_fit_the_hours_is_known_as_such_and_drawn_on_its_own_ladder():
    shared, settings = shared_results("capacity")
    assert "only as far as the hours need" in made("capacity")[1]
    advice = shared.tables["recommendation"]
    advice = advice.assign(choice=advice["choice"].where(advice["question"] == "capacity", "current"))
    text = brief_page(replace(shared, tables=shared.tables | {"recommendation": advice}), settings)
    assert "The option that fits is marked at" in text
    assert ">The advice</text>" not in text, "the advice is to change nothing"
    assert "The advice is marked at" in made("capacity")[1]
    assert "not one of these steps" not in text
