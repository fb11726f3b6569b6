rule build_cohort:
    """Rebuild or read a cohort. Its files are updated in place, so they outlive a bad extract."""
    input:
        lambda wildcards: COHORTS[wildcards.cohort].source.files,
    output:
        data=[update(path) for path in cohort_data()[:-1]],
        built=touch(cohort_data()[-1]),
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
        stage("cohort"),
    script:
        "../../scripts/build_cohort.py"


rule check_data:
    """Count the exclusions and contradictions, and give the programme's own rates."""
    input:
        cohort_data(),
    output:
        **tables("check"),
    log:
        "results/logs/{cohort}/check_data.log",
    benchmark:
        "results/logs/{cohort}/check_data.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(5, 0.05),
    params:
        stage("check"),
    script:
        "../../scripts/check_data.py"
