"""A methods section for a paper, written from the settings that the run used and from its tables."""

from collections.abc import Iterable, Iterator
from typing import Any

from doubleread.present.footnotes import REBUILT
from doubleread.present.names import arbiter_words, is_for_capacity, pathway_name
from doubleread.results.estimates import Verdict
from doubleread.results.loaded import CohortResults, imputed_shares
from doubleread.words.numbers import listed

_RULES = {
    "disagreements": "Each episode was double read, and disagreements went to arbitration.",
    "any_recall": "Each episode was double read, and any flag went to arbitration.",
    "none": "Each episode was double read, and either reader's flag was a recall.",
}
_SINGLE = "Each episode was read once, and that reader's flag was a recall."
_EXTRA = "Some cleared episodes had an extra read. Today's reading is that before it."
_IMPUTED = {
    "arbiter": ("Arbitrations", "the recorded arbitrations, both reads"),
    "extra_read": ("Extra reads", "the recorded extra reads and any arbitrations, the usual reads"),
}
_KINDS = {"screen_detected": "screen-detected", "interval": "interval", "next_round": "next-round"}
_GOALS = {
    "fewest_recalls": "the fewest final false recalls at no loss of cancers found",
    "fewest_false_positives": "the fewest false flags at no loss of cancers flagged",
    "most_cancers": "the most cancers at no rise in false positives",
}


def _data(results: CohortResults, config: dict[str, Any]) -> Iterator[str]:
    """The period, who was eligible, and how they were read. No value from the user's files is given."""
    size, reasons = results.size, results.tables["exclusions"]["reason"][1:]
    period = "with no dates"
    if "first_year" in size:
        period = "dated " + " to ".join(dict.fromkeys(f"{size[end]:.0f}" for end in ("first_year", "last_year")))
    yield f"This is a retrospective study of {size['episodes']:,.0f} screening episodes, {period}."
    if "reconstruct" in config:
        yield f"They are synthetic. {REBUILT}"
    elif results.info.synthetic:
        yield "They are synthetic."
    selected = " that met the analyst's selection" if config.get("where") else ""
    yield f"Every episode in the records{selected} was eligible."
    reasons = [reason[0].lower() + reason[1:] for reason in reasons.unique()]
    yield f"The reasons for exclusion were: {'; '.join(reasons)}." if reasons else "None was excluded."
    if results.has("verdicts") or results.has("pairing_advice"):
        yield _SINGLE if results.info.single_reading else _RULES[results.info.arbitration]
        yield _EXTRA * results.info.extra_read
    if "weighted_episodes" in size:
        yield "All rates, and the pathways' counts, use the sampling weights."


def _follow_up(results: CohortResults, config: dict[str, Any]) -> Iterator[str]:
    follow_up = config.get("follow_up")
    if not results.info.follow_up:
        yield "There was no follow-up, so sensitivities are relative to the cancers that the programme found."
        return
    counted = config.get("count_as_cancer", ["screen_detected", "interval"])
    if kinds := [_KINDS[kind] for kind in counted if kind in set(results.tables["data_check"]["metric"])]:
        yield f"We counted {listed(kinds)} cancers."
    if isinstance(follow_up, dict):
        yield f"Episodes needed {follow_up['months']} months of follow-up by {follow_up['until']}."
    elif follow_up == "complete":
        yield "The programme stated that follow-up was complete, but not its length."
    else:
        yield "Outcomes were taken as recorded, and the length of follow-up was not stated."


def _split(config: dict[str, Any]) -> str:
    given = config.get("development", {})
    if "before" in given:
        which = f"the episodes before {given['before']}"
    elif "file" in given or "where" in given or "reconstruct" in config:
        which = "a separate development set"
    else:
        which = f"a random {given.get('share', 0.2):.0%} of the women"
    return f"chosen on {which}, by device where it had enough data, and judged on the rest"


def _imputation(results: CohortResults) -> Iterator[str]:
    verdicts, shares = results.tables["verdicts"], imputed_shares(results)
    verdicts = verdicts[verdicts["verdict"] != Verdict.PAPERS]
    for key, (what, source) in _IMPUTED.items():
        relying = verdicts[verdicts["name"].isin(shares.index[shares[key] > 0])]
        imputed = relying.groupby("arbiter", sort=False)["name"].agg(list)
        for arbiter, names in imputed.items():
            is_exception = len(imputed) > 1 and arbiter != "modelled"
            which = f" in {listed(list(map(pathway_name, names)))}" if is_exception else ""
            yield f"{what} that never took place were imputed{which} " + (
                f"from a latent-variable model of {source} and the score, and each measure was judged at its worst "
                "with the imputed odds halved and doubled, and with only half as many of the AI's own flags recalled."
                if arbiter == "modelled"
                else f"as by an arbiter {arbiter_words(str(arbiter))}."
            )


def _pathways(results: CohortResults, config: dict[str, Any]) -> Iterator[str]:
    verdicts = results.tables["verdicts"]
    verdicts = verdicts[verdicts["verdict"] != Verdict.PAPERS]
    judged = verdicts.dropna(subset="imputed_share")
    tried = sum(not is_for_capacity(name) for name in judged["name"])
    yield f"Following Frazer et al. (2022), pathways were replayed on the recorded reads, {tried} in all."
    if results.has("ladder"):
        yield (
            "A ladder's thresholds are quantiles of the scores within each device and version, in steps of 2%. They "
            "use no outcome, so its steps were tested in order on all episodes, with exact binomial limits on the "
            "cancers lost, up to the first that was not safe."
        )
    if results.has("locked"):
        locked = map(pathway_name, results.tables["locked"]["name"].unique())
        yield f"The thresholds of {listed(list(locked))} were locked beforehand."
    if results.has("development"):
        which = "Other thresholds" if results.has("ladder") or results.has("locked") else "Thresholds"
        yield f"{which} were {_split(config)}."
    if not results.info.single_reading:
        either = config.get("programme", {}).get("kept_reader") == "random"
        kept = "either was kept with equal chance" if either else "the first was kept"
        yield f"Where a pathway drops a reader, {kept}."
    yield from _imputation(results)
    found, cautious = (config["detection"][key] for key in ("found_share", "cautious_share"))
    differing = (judged["found_share"] != found).sum()
    if results.info.extra_read:
        yield "A cancer that was diagnosed through an extra read's recall counted in full."
    other = "other " if results.info.extra_read else ""
    yield (
        f"Of the {other}missed cancers that a pathway newly flagged, {found:.0%} counted as found, and safety had "
        f"to hold at {min(found, cautious):.0%}{f' ({differing} pathways stated another share)' if differing else ''}."
    )


def _rule(results: CohortResults, config: dict[str, Any]) -> Iterator[str]:
    inference, recommend = config["inference"], config["recommend"]
    margins, sizes = inference["margins"], recommend["worthwhile"]
    recalls = (
        f"{100 * margins['specificity']:g} points of specificity"
        if "specificity" in margins
        else f"{100 * margins['false_recalls']:g}% of today's false recalls"
    )
    yield (
        f"The margins were {100 * margins['sensitivity']:g} points of the share of all cancers that are found, which "
        f"this page gives as a percentage of those found today, and {recalls}. A pathway was safe if its intervals "
        "kept both margins, its estimated loss of cancers was at most a quarter of the margin, and no group vetoed it."
    )
    yield (
        f"It was worthwhile if it showed a gain, estimated at {100 * sizes['cancers']:g}% or more in cancers, "
        f"{100 * sizes['false_recalls']:g}% in false recalls or {100 * sizes['reads']:g}% in reads. The gain was owed "
        "to the AI if the same routes with shuffled scores did clearly worse, by half a worthwhile gain."
    )
    which = "" if recommend["ai_alone"] else " and in which a person reads every mammogram"
    yield (
        f"Of the pathways that passed all three tests{which}, we advised one with a shown gain in cancers, and "
        "otherwise the one that saved the most reads."
    )
    if capacity := recommend.get("capacity"):
        allowed = "" if recommend["ai_alone"] else ", of those in which a person reads every mammogram"
        yield f"To fit {capacity:.0%} of today's work, we chose the safe option that lost fewest cancers{allowed}."
    exception = ", but for the ladders, which need no correction" if results.has("ladder") else ""
    unit = "women" if "clients" in set(results.tables["data_check"]["metric"]) else "episodes"
    yield (
        f"The {100 * inference['level']:g}% intervals are the wider of a bootstrap with {inference['bootstrap']:,} "
        f"replicates, over {unit}, and a paired score bound (Tango 1998). Those of the changes are widened to hold for "
        f"all candidates at once (max-T){exception}."
    )


def _pairing(config: dict[str, Any]) -> Iterator[str]:
    pairing, inference = config["pairing"], config["inference"]
    yield (
        "Readers were modelled as in Gommers et al. (2024), with a logistic effect for each reader and a normal one "
        "for each case, partially pooled, and with a model of the final decision where that was recorded."
    )
    weight = pairing.get("tpr_weight")
    goal = _GOALS[pairing["goal"]] if weight is None else f"a weight of {weight:g} on cancers"
    yield (
        f"Pairing rules, and a daily matching of up to {pairing['readers_per_day']} readers for {goal}, were compared "
        f"with random pairing on {config['reader_model']['draws']:,} posterior draws."
    )
    yield (
        f"A strategy was recommended only if its {100 * inference['level']:g}% intervals, adjusted for all strategies, "
        f"showed a gain with an estimate of at least {100 * config['recommend']['worthwhile']['pairing']:g}%, and no "
        f"loss beyond the margins. In percentage points, those were {100 * inference['margins']['tpr']:g} of the "
        f"cancers and {100 * inference['margins']['fpr']:g} of the healthy women."
    )


_MONITORING = (
    "Episodes since go-live were charted by month, device and any subgroup, over windows of 1 to 12 months. "
    "The limits are beta-binomial: they allow for chance, for ordinary variation between months and for doubt in "
    "the expected rates, and all charts together keep the risk of any false alarm in 24 months under 5%."
)


def methods_paragraphs(results: CohortResults, config: dict[str, Any]) -> list[tuple[str, str]]:
    """Each with its label."""
    parts: dict[str, Iterable[str]] = {
        "Period and eligibility": _data(results, config),
        "Follow-up": _follow_up(results, config),
    }
    if results.has("verdicts"):
        parts |= {"Pathways": _pathways(results, config), "Margins and the rule of choice": _rule(results, config)}
    if results.has("ai_reader"):
        replicates = f"a bootstrap's of {config['inference']['bootstrap']:,} replicates"
        parts["The AI alone"] = [f"Areas under the ROC curve have the wider of a score interval and {replicates}."]
    if results.has("pairing_advice"):
        parts["Pairs"] = _pairing(config)
    if results.has("monitoring"):
        parts["Since go-live"] = [_MONITORING]
    return [(label, " ".join(filter(None, sentences))) for label, sentences in parts.items()]
