rule evaluate_scores:
    """Judge each AI score as a reader on its own, beside the human readers where there are any."""
    input:
        cohort_data(),
    output:
        **tables("scores"),
    log:
        "results/logs/{cohort}/evaluate_scores.log",
    benchmark:
        "results/logs/{cohort}/evaluate_scores.tsv"
    wildcard_constraints:
        cohort=one_of(cohorts_with("scores")),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1200, 60),
        runtime=scaled(15, 0.2),
    params:
        stage("scores"),
    script:
        "../../scripts/evaluate_scores.py"
