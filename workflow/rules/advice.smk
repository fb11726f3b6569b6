rule recommend:
    """Answer each question that the cohort's analyses can, in one table."""
    input:
        unpack(
            lambda wildcards: paths_of(
                STAGES["recommend"].inputs_for(PLANS[wildcards.cohort].analyses), wildcards.cohort
            )
        ),
    output:
        **outputs_of("recommend"),
    log:
        log_of("recommend"),
    group:
        group_of("recommend")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(5),
    params:
        params_of("recommend"),
    script:
        "../../scripts/recommend.py"
