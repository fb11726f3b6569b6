"""The brief of `doubleread pool`, for the board of a whole service."""

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Table
from doubleread.present.brief.layout import Brief, Statement, ladder_picture
from doubleread.present.brief.year import Year
from doubleread.results.tables import Tables
from doubleread.rule import SPENT
from doubleread.words import say
from doubleread.words.numbers import percent

_MOST_UNITS, _MOST_NAMED = 10, 5


def _unit_table(answers: pd.DataFrame) -> Table:
    """With many units, those that are held back come first."""
    shown = answers if len(answers) <= _MOST_UNITS else answers.sort_values("share", kind="stable")[:_MOST_UNITS]
    rows = []
    for unit in shown.itertuples():
        why = Fact("brief_unit_why", kinds=[fact.kind for fact in unit.reason])
        rows.append([unit.cohort, percent(unit.share) if unit.share else "None", say(why)])
    about = f"These are the {len(shown)} lowest of {len(answers)} units." if len(shown) < len(answers) else ""
    return Table("Each unit", about, ["Unit", "Scored mammograms for one reader", "Why"], rows)


def pooled_brief(tables: Tables, synthetic: bool) -> str:
    """From the tables of `pool_tables`."""
    answers, units, steps = tables["recommendation"], tables["units"][:-1], tables["ladder"]
    year, shares = Year(tables["yearly"], "pathways", "ladder"), answers["share"][answers["choice"] == "ladder"]
    if len(shares):
        at = {"advised": len(shares), "units": len(answers), "lowest": shares.min(), "highest": shares.max()}
        headline, detail = Fact("brief_pool_do", gains=year.gains(), per=year.per, **at), [Fact("brief_pool_how")]
        risk, next_step = year.risk(beside_today=True), [Fact("brief_pool_lock")]
    else:
        too_few = [fact for reason in answers["reason"] for fact in reason if fact.kind == "pool_too_few"][:1]
        vetoed = all(any(fact.kind == "pool_vetoed" for fact in reason) for reason in answers["reason"])
        standing = "too few" if too_few else "harms a group" if vetoed else "too weak"
        detail = [Fact("brief_too_few", **fact.fields) for fact in too_few]
        headline = Fact("brief_keep", standing=standing, several=False, person=False)
        risk = Fact("brief_risk_none", found=year.today["cancers_found"], per=year.per)
        next_step = [Fact("brief_what_would_help", standing=standing, quicker=False)]
    differing = units["cohort"][units["differs"]].tolist()
    alike = Fact("brief_pool_differs", units=differing[:_MOST_NAMED], more=max(len(differing) - _MOST_NAMED, 0))
    leading = [Statement("The advice", headline, detail), Statement("The main risk", risk, warning=True)]
    if len(answers) > 1:
        leading.append(Statement("Are the units alike?", alike))
    assumed = [
        Fact("brief_safe_means", cancers=steps["margin"].iloc[0] / steps["found"].iloc[0], recalls=None, spent=SPENT),
        Fact("brief_assumes_readers"),
        Fact("brief_pool_loss"),
        Fact("brief_pool_groups"),
        year.basis,
    ]
    return Brief(
        title="How should mammograms be read across the service?",
        about=Fact("brief_about_pool", units=len(answers), cancers=units["cancers"].sum()),
        synthetic=synthetic,
        leading=leading,
        picture=ladder_picture(steps, year, "The advice" if len(shares) else "", answers["share"].nunique() == 1),
        tables=[*([year.table("What would change")] if len(shares) else []), _unit_table(answers)],
        sections={"The next step": next_step, "What was assumed": assumed},
        evidence="forest.png",
    ).as_html()
