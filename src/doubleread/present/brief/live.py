"""After go-live: the brief on what has moved, where, since when and what to check, and the answer on a new version."""

import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Table
from doubleread.present.brief.answers import Answers
from doubleread.present.brief.layout import Brief, Statement
from doubleread.present.footnotes import title
from doubleread.results.alarms import ALL, Alarm, alarms_in, visible_fall_in
from doubleread.results.loaded import CohortResults
from doubleread.words import say
from doubleread.words.numbers import month_name

_MOST_ALARMS = 4
_RATES = {
    "recall_rate": "Women recalled",
    "detection_rate": "Cancers found",
    "arbitration_rate": "Sent for a further opinion",
    "unscored": "Not scored by the AI",
}


def on_switch(answers: Answers) -> Statement:
    detail = []
    for figures in (fact.fields for fact in answers.facts("switch", "switch_figures")):
        detail.append(Fact("brief_switch_cancers", cancers=figures["cancers"], found=figures["today"]["found"]))
        if answers.facts("switch", "shares_not_reached"):
            detail.append(Fact("brief_switch_reads", reads=figures["reads"]))
    detail += [Fact("brief_old_unsafe", **fact.fields) for fact in answers.facts("switch", "old_score_unsafe")]
    return Statement("A new version of the AI", answers.headline("switch"), detail)


def switch_step(answers: Answers) -> list[Fact]:
    """Nothing where the question was not asked."""
    old_fails = bool(answers.facts("switch", "old_score_unsafe"))
    return [Fact("brief_switch_step", old_fails=old_fails, **fact.fields) for fact in answers.facts("switch", "switch")]


def _moved(alarm: Alarm) -> Fact:
    """What moved, which way, where and since when."""
    what = {"kind": alarm.kind, "topic": alarm.topic, "route": alarm.route}
    where = {"device": None if alarm.device in (ALL, "") else alarm.device, "group": alarm.group, "level": alarm.level}
    return Fact("brief_alarm", **what, **where, since=alarm.since, until=alarm.until, ongoing=alarm.ongoing)


def _statement(alarm: Alarm) -> Statement:
    detail = [alarm.what_to_check] if alarm.ongoing else []
    if alarm.ongoing and alarm.topic == "band":
        detail.insert(0, Fact("brief_scores_moved"))
    if not alarm.is_gap and pd.notna(alarm.observed):
        detail.insert(0, Fact("brief_alarm_size", observed=alarm.observed, expected=alarm.expected, until=alarm.until))
    return Statement(
        "Alarm: act now" if alarm.ongoing else "An earlier alarm, now ended", _moved(alarm), detail, alarm.ongoing
    )


def _period(results: CohortResults) -> list[str]:
    months = results.tables["monitoring"]["month"]
    return [] if months.empty else [months.min(), months.max()]


def status(results: CohortResults) -> str:
    """The first alarm, or that there is none, and always what the charts could not have seen. Then any switch."""
    alarms = alarms_in(results.tables["alarms"])
    first = _moved(alarms[0]) if alarms else Fact("brief_quiet", period=_period(results))
    more = [Fact("brief_more_alarms", more=len(alarms) - 1)] if len(alarms) > 1 else []
    switch = [Fact("brief_switch", **fact.fields) for fact in Answers(results).facts("switch", "switch")]
    return say([first, *more, visible_fall_in(results.tables.get("visible_fall")), *switch])


def _usual(row: pd.Series) -> str:
    return "" if pd.isna(row["high"]) else f"{row['low']:.1%} to {row['high']:.1%}"


def _latest_rates(results: CohortResults) -> list[Table]:
    """Of the whole programme, each in the last month for which it can be shown."""
    charted = results.tables["monitoring"].dropna(subset="value")
    latest = charted[charted["device"] == ALL].sort_values("month").groupby("metric").tail(1).set_index("metric")
    rows = [
        [label, month_name(row["month"]), f"{row['value']:.1%}", f"{row['expected']:.1%}", _usual(row)]
        for metric, label in _RATES.items()
        if metric in latest.index
        for row in [latest.loc[metric]]
    ]
    header = ["Share of mammograms", "Month", "Seen", "Expected", "Usual range"]
    about = "Within the usual range, one month's rate may be chance."
    return [Table("The whole programme", about, header, rows)] if rows else []


def live_brief(shared: CohortResults, evidence: str) -> Brief:
    alarms = alarms_in(shared.tables["alarms"])
    ongoing, leading = any(alarm.ongoing for alarm in alarms), [_statement(alarm) for alarm in alarms[:_MOST_ALARMS]]
    if not ongoing:
        leading.insert(0, Statement("Since go-live", Fact("brief_quiet", period=[] if alarms else _period(shared))))
    if len(alarms) > _MOST_ALARMS:
        leading.append(Statement("Further alarms", Fact("brief_more_alarms", more=len(alarms) - _MOST_ALARMS)))
    leading.append(Statement("What this cannot show", visible_fall_in(shared.tables.get("visible_fall")), warning=True))
    if "switch" in (answers := Answers(shared)).rows:
        leading.append(on_switch(answers))
    steps = [Fact("brief_live_step", ongoing=ongoing), Fact("brief_live_audit"), *switch_step(answers)]
    return Brief(
        title="Is the new way of reading working as agreed?",
        about=Fact("brief_about_live", name=title(shared), period=_period(shared)),
        synthetic=shared.info.synthetic,
        leading=leading,
        tables=_latest_rates(shared),
        sections={"The next step": steps},
        evidence=evidence,
    )
