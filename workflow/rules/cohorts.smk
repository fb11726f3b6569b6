rule build_cohort:
    """Rebuild or read a cohort. Its files are updated in place, so they outlive a bad extract."""
    input:
        lambda wildcards: COHORTS[wildcards.cohort].source.files,
        unpack(
            lambda wildcards: paths_of(STAGES["cohort"].inputs_for(PLANS[wildcards.cohort].analyses), wildcards.cohort)
        ),
    output:
        **{name: touch(path) if name == "built" else update(path) for name, path in outputs_of("cohort").items()},
    log:
        log_of("cohort"),
    priority: 1  # so that the longest chain is under way early
    group:
        group_of("cohort")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 30),
        runtime=scaled(10, 0.02),
    params:
        params_of("cohort"),
    script:
        "../../scripts/build_cohort.py"


rule check_data:
    """Count the exclusions and contradictions, and give the programme's own rates."""
    input:
        **inputs_of("check"),
    output:
        **outputs_of("check"),
    log:
        log_of("check"),
    group:
        group_of("check")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(5, 0.05),
    params:
        params_of("check"),
    script:
        "../../scripts/check_data.py"
