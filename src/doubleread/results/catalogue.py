"""Every table that a cohort can have, under the stage that writes it. An undeclared table or column is never shared.

A stage's digest covers its own declarations here, and not this file. So keep nothing but declarations in it.
"""

from dataclasses import replace

from doubleread.results.specs import SINGLE_AUDIT, Meaning, TableSpec, Use

NAME, WHOLE, READER, PART, LEVEL = Meaning.NAME, Meaning.WHOLE, Meaning.READER, Meaning.PART, Meaning.LEVEL

_ESTIMATES = "value low high difference difference_low difference_high"
METRICS = {"name metric": NAME, _ESTIMATES: WHOLE}
NOTES = {"name": NAME, "note": Meaning.FACTS}
_AREAS = {"name": NAME, "metric": Meaning.CONTRAST, _ESTIMATES: WHOLE}
_VERDICT = {"name verdict measure": NAME, "value limit": WHOLE}
_CHOICE = {"question choice": NAME, "reason": Meaning.FACTS}
_GAINS = ("cancers", "spared", "reads_saved", "cancers_by_ai", "spared_by_ai")
_EVIDENCE = " ".join(f"{gain} {gain}_low {gain}_high" for gain in _GAINS)

TABLES: dict[str, TableSpec] = {}  # in the order of the workbook's sheets


def _written_by(stage: str, /, **tables: TableSpec) -> None:
    TABLES.update({name: replace(spec, name=name, stage=stage) for name, spec in tables.items()})


_written_by(
    "check",
    data_check=TableSpec(
        METRICS,
        shared=True,
        sections={"cohort": WHOLE, "programme": WHOLE, "levels": LEVEL}
        | dict.fromkeys(("cohort/reads_for_pairing", "outcomes", "split", "contradictions", "linkage", "files"), PART),
    ),
    exclusions=TableSpec({"analysis reason": NAME, "episodes cancers remaining remaining_cancers": PART}, shared=True),
    data_notes=TableSpec(NOTES, shared=True),
)
_written_by(
    "readers",
    reader_model=TableSpec(METRICS, Use.PAPERS, shared=True),
    readers=TableSpec({"name": READER, "metric": NAME, _ESTIMATES: READER}, Use.PAPERS),
    model_fit=TableSpec(
        {"class quantity": NAME, "reader partner cases observed low high modelled": READER}, Use.PAPERS
    ),
    sample=TableSpec(METRICS, Use.PAPERS),
    model_exclusions=TableSpec({"reason": NAME, "episodes cancers": PART}, Use.PAPERS, shared=True),
    reader_audit=TableSpec(
        {
            "reader reads cancers recalls detected effective_reads": READER,
            "recall_rate recall_rate_flag detection_rate detection_rate_flag": READER,
            "tpr tpr_low tpr_high fpr fpr_low fpr_high": READER,
            "recall_rate_expected recall_rate_adjusted recall_rate_reads": READER,
            "detection_rate_expected detection_rate_adjusted detection_rate_reads": READER,
            "recall_rate_mark recall_rate_count recall_rate_excess": READER,
            "detection_rate_mark detection_rate_count detection_rate_excess detection_rate_visible": READER,
            "detection_rate_excess_low detection_rate_excess_high false_excess_low false_excess_high": READER,
        },
    ),
    # The curves run from the smallest reader's volume to the largest's.
    funnel=TableSpec(
        {
            "metric": NAME,
            "effective_reads": READER,
            "overall low_998 low_95 high_95 high_998": WHOLE,
            "mark_low mark_high typical spread confidence": WHOLE,
        },
        Use.WORKING,
    ),
    funnel_summary=TableSpec({"metric": NAME, "readers low high marked_low marked_high vary": WHOLE}, shared=True),
    validation=TableSpec(METRICS, shared=True),
    validation_points=TableSpec(
        {"check quantity": NAME, "reader partner cases predicted without_readers observed": READER},
        Use.WORKING,
    ),
    reader_notes=TableSpec(NOTES, shared=True),
)
_written_by(
    "advice",
    # The paper's simulated year
    pairing=TableSpec(METRICS, Use.PAPERS, shared=True),
    pairing_vs_single=TableSpec(METRICS, Use.PAPERS, shared=True),
    pairing_counts=TableSpec(
        {"name class": NAME, "concordant_negative discordant concordant_positive flagged difference": WHOLE},
        Use.PAPERS,
    ),
    pairing_notes=TableSpec(NOTES, Use.PAPERS, shared=True),
    # The pairing advice
    pairing_advice=TableSpec(METRICS, shared=True),
    advice_notes=TableSpec(NOTES, shared=True),
)
_written_by(
    "judge_pairs",
    pairing_verdicts=TableSpec(
        _VERDICT
        | {"tpr_margin fpr_margin confidence": WHOLE}
        | {"cancers cancers_low cancers_high spared spared_low spared_high": WHOLE},
        shared=True,
    ),
    pairing_choice=TableSpec(_CHOICE),
)
_written_by(
    "advice",
    pairing_frontier=TableSpec(
        {"tpr_weight chosen tpr fpr tpr_difference fpr_difference cancers_difference false_recalls_difference": WHOLE},
        shared=True,
    ),
)
_written_by(
    "scores",
    ai_reader=TableSpec(_AREAS, shared=True),
    score_areas=TableSpec(_AREAS, shared=True),
    roc_curves=TableSpec(
        {"score": NAME, "metric": Meaning.CONTRAST, "fpr tpr": WHOLE},
        Use.WORKING,
        shared=True,
        for_figures=True,
    ),
    matched_points=TableSpec(
        {"score against matched": NAME, "sensitivity specificity": WHOLE},
        Use.WORKING,
        shared=True,
    ),
    score_deciles=TableSpec({"score outcome decile": NAME, "episodes": PART, "share mean_decile": WHOLE}, Use.PAPERS),
    outcome_counts=TableSpec({"split year outcome cancer": NAME, "episodes": PART}, Use.WORKING),
    reading_points=TableSpec({"who score split": NAME, "sensitivity specificity": WHOLE}, Use.WORKING, shared=True),
    reading_subgroups=TableSpec(
        {"group level": LEVEL, "who score metric": NAME, "episodes value low high": LEVEL},
        Use.PAPERS,
    ),
    ai_vs_readers=TableSpec(
        {
            "score": NAME,
            "reader episodes cancers reader_sensitivity reader_specificity": READER,
            "ai_sensitivity ai_specificity standing": READER,
        },
        Use.PAPERS,
    ),
    ai_vs_readers_summary=TableSpec({"name metric": NAME, _ESTIMATES: READER}, Use.PAPERS),
    break_even=TableSpec(METRICS, Use.PAPERS),
    score_notes=TableSpec(NOTES, shared=True),
)
_written_by("costs", pathways=TableSpec(METRICS, shared=True), score_comparison=TableSpec(METRICS, shared=True))
_written_by(
    "judge_pathways",
    verdicts=TableSpec(
        _VERDICT
        | {
            "imputed_share sensitivity_min sensitivity_max sensitivity_margin": WHOLE,
            "specificity_min specificity_max specificity_margin confidence episodes": WHOLE,
            "cancers_lost cancers_gained cancers_found_min cancers_found_max found_share cautious_share": WHOLE,
            "arbiter score": NAME,
        },
        shared=True,
    ),
)
_written_by(
    "pathways",
    arbiter=TableSpec(METRICS, shared=True),
    arbiter_model=TableSpec(METRICS, Use.WORKING, shared=True),
    arbiter_fit=TableSpec({"score class band pattern": NAME, "recorded modelled": PART}, shared=True),
    tipping=TableSpec({"name class": NAME, "assumed_rate break_even_rate": WHOLE}, shared=True),
    thresholds=TableSpec(
        {
            "name score": NAME,
            "device": LEVEL,
            "step below above": NAME,
            "threshold": WHOLE,
            "source": NAME,
            "score_version": LEVEL,
        },
        shared=True,
    ),
    bands=TableSpec({"name score band route acts_as": NAME, "share": WHOLE}, shared=True),
    operating_points=TableSpec({"name score step split": NAME, "sensitivity specificity": WHOLE}, Use.PAPERS),
    development=TableSpec({"name metric": NAME, "development test": WHOLE}, shared=True),
    search=TableSpec({"name goal against": NAME, "sets qualified": WHOLE}, shared=True),
    frontier=TableSpec(
        {"name": NAME, "sensitivity recall_rate reads_per_episode found_sensitivity": WHOLE},
        Use.PAPERS,
        shared=True,
        for_figures=True,
    ),
    detection=TableSpec(
        {
            "name arbiter kind counted": NAME,
            "difference difference_low difference_high found_share vanishing_share": WHOLE,
        },
        shared=True,
    ),
    interaction=TableSpec(
        {
            "name interaction": NAME,
            "p human_reads arbitrations sensitivity sensitivity_min sensitivity_max": WHOLE,
            "specificity specificity_min specificity_max": WHOLE,
        },
        Use.PAPERS,
        shared=True,
    ),
    subgroups=TableSpec(
        {
            "name": NAME,
            "group level": LEVEL,
            "metric": NAME,
            "episodes current value difference difference_low difference_high difference_min difference_max": LEVEL,
        },
        shared=True,
    ),
    reader_thresholds=TableSpec(
        {
            "name": NAME,
            "reader": READER,
            "device": LEVEL,
            "development_cancers own_weight threshold": READER,
            "common_threshold": WHOLE,
            "score_version": LEVEL,
        },
        Use.PAPERS,
    ),
    reader_threshold_gain=TableSpec(METRICS, Use.PAPERS, shared=True),
    decisions=TableSpec({"name outcome cancer decided_by": NAME, "episodes recalled": PART}, Use.PAPERS),
    pathway_runs=TableSpec({"name metric": NAME, "mean sd low high": WHOLE}, Use.PAPERS),
    locked=TableSpec(
        {"name metric": NAME, "value low high expected expected_low expected_high": WHOLE, "differs reused": NAME},
        shared=True,
    ),
    pathway_notes=TableSpec(NOTES, shared=True),
)
_written_by(
    "judge_pathways",
    evidence=TableSpec(
        {"name human_sees_all safe worthwhile earned": NAME, _EVIDENCE: WHOLE}
        | {"confidence cancer_margin recall_margin": WHOLE},
        shared=True,
    ),
    vendors=TableSpec(
        {"name leader rival metric": NAME, "difference difference_low difference_high": WHOLE},
        shared=True,
    ),
    choices=TableSpec(
        {"question choice standing leads runner_up": NAME, "cancer_margin recall_margin cancers_needed": WHOLE},
        shared=True,
    ),
    ladder=TableSpec(
        {"name": NAME, "share cancers cancers_lost reads_saved": WHOLE, "passed vetoed verdict": NAME}
        | {"cancers_lost_high margin acceptable": WHOLE, "chosen": NAME, "found episodes": WHOLE},
        shared=True,
    ),
    subgroup_cancers=TableSpec(
        {
            "name": NAME,
            "group level cancers detected cancers_lost cancers_lost_low cancers_lost_high": LEVEL,
            "cancers_gained cancers_gained_low cancers_gained_high": LEVEL,
            "cancers_change cancers_change_low cancers_change_high others false_recalls": LEVEL,
            "false_recalls_change false_recalls_change_low false_recalls_change_high": LEVEL,
            "cancers_veto false_recalls_veto judged_on": NAME,
            "cancer_margin recall_margin found_share cancer_weight other_weight": WHOLE,
        },
        shared=True,
    ),
    pathway_choice=TableSpec(_CHOICE),
)
_written_by(
    "band_changes",
    band_changes=TableSpec({"name old_band old_route new_band new_route": NAME, "episodes cancers": PART}, shared=True),
)
_written_by(
    "recommend",
    yearly=TableSpec({"analysis": NAME} | METRICS, shared=True),
    trial=TableSpec(
        {"name design": NAME, "power women months power_reached detection_rate gained lost margin confidence": WHOLE},
        shared=True,
    ),
    recommendation=TableSpec(_CHOICE, shared=True),
)
_written_by(
    "monitor",
    monitoring=TableSpec(
        {"month": NAME, "device": LEVEL, "metric": NAME, "value expected low high episodes": LEVEL}
        | {"alarm": NAME, "group level": LEVEL},
        shared=True,
    ),
    alarms=TableSpec(
        {"month": NAME, "device": LEVEL, "metric": NAME, "message": Meaning.FACTS}
        | {"since until ongoing kind route latest": NAME, "observed expected group level": LEVEL},
        shared=True,
    ),
    visible_fall=TableSpec({"since until": NAME, "fall": WHOLE}, shared=True),
    monitoring_notes=TableSpec(NOTES, shared=True),
)
_written_by("audit", **{single: TABLES[name] for name, single in SINGLE_AUDIT.items()})


def tables_of(stage: str) -> list[str]:
    return [spec.name for spec in TABLES.values() if spec.stage == stage]


# The figures with a point for each reader, which go to results/private/readers.html.
READER_FIGURES = ("readers", "funnel", "single_funnel", "validation")
# Those that support an answer, and so go to results/share/report.html.
REPORT_FIGURES = {
    "pairing": ("pairing_advice",),
    "pathways": ("ladder", "pathways", "subgroups"),
    "scores": ("ai_reader",),
    "monitoring": ("monitoring",),
}
