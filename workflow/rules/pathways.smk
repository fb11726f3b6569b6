rule evaluate_pathways:
    """Choose each pathway's thresholds on the development set, and judge it on the rest."""
    input:
        cohort_data(),
    output:
        **tables("pathways"),
    log:
        "results/logs/{cohort}/evaluate_pathways.log",
    benchmark:
        "results/logs/{cohort}/evaluate_pathways.tsv"
    wildcard_constraints:
        cohort=one_of(cohorts_with("pathways")),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1200, 60),
        runtime=scaled(15, 0.2),
    params:
        stage("pathways"),
    script:
        "../../scripts/evaluate_pathways.py"
