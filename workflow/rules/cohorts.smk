rule build_cohort:
    """Rebuild or read a cohort, and check it. Its outputs are updated in place, so they outlive a bad extract."""
    input:
        lambda wildcards: COHORTS[wildcards.cohort].source.files,
    output:
        **{name: update(path) for name, path in tables("cohort").items()},
        data=[update(path) for path in cohort_data()],
    log:
        "results/logs/{cohort}/build_cohort.log",
    benchmark:
        "results/logs/{cohort}/build_cohort.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 30),
        runtime=scaled(10, 0.02),
    params:
        cohort_params,
    script:
        "../../scripts/build_cohort.py"
