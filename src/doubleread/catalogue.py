"""The tables and figures that each stage writes for a cohort. The rules take their outputs from here."""

from collections.abc import Collection

from doubleread.vocabulary import Analysis

COHORT_FILES = ("episodes.parquet", "reads.parquet", "breasts.parquet", "cohort.json")

TABLES = {
    "check": ("data_check", "exclusions", "data_notes"),
    "readers": (
        "reader_model",
        "readers",
        "model_fit",
        "sample",
        "model_exclusions",
        "reader_audit",
        "funnel",
        "validation",
        "validation_points",
        "reader_notes",
    ),
    "pairing": ("pairing", "pairing_vs_single", "pairing_counts", "pairing_notes"),
    "advice": ("pairing_advice", "pairing_verdicts", "pairing_frontier", "advice_notes"),
    "scores": (
        "ai_reader",
        "score_areas",
        "roc_curves",
        "matched_points",
        "score_deciles",
        "outcome_counts",
        "reading_points",
        "reading_subgroups",
        "ai_vs_readers",
        "ai_vs_readers_summary",
        "break_even",
        "score_notes",
    ),
    "pathways": (
        "pathways",
        "verdicts",
        "arbiter",
        "arbiter_verdicts",
        "tipping",
        "thresholds",
        "operating_points",
        "development",
        "search",
        "frontier",
        "score_comparison",
        "detection",
        "interaction",
        "subgroups",
        "reader_thresholds",
        "reader_threshold_gain",
        "decisions",
        "pathway_runs",
        "pathway_notes",
    ),
}
# results/<cohort>/figures/<figure>.png and .pdf. Each has its caption in workflow/report/<figure>.rst.
FIGURES = {
    "pairing": ("pairing_advice", "pairing_consequences", "pairing", "readers", "funnel", "validation"),
    "pathways": ("pathways", "arbiter", "detection", "frontier", "subgroups", "interaction"),
    "scores": ("ai_reader",),
}
_STAGES = {"pairing": ("readers", "pairing", "advice"), "scores": ("scores",), "pathways": ("pathways",)}


def stages_for(analyses: Collection[Analysis]) -> list[str]:
    return ["check", *(stage for analysis, own in _STAGES.items() if analysis in analyses for stage in own)]


def tables_for(analyses: Collection[Analysis]) -> list[str]:
    """Every table of a cohort on which these analyses run."""
    return [table for stage in stages_for(analyses) for table in TABLES[stage]]
