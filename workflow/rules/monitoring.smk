rule monitor:
    """Watch the episodes since go-live against the locked pathway. It needs no other stage."""
    input:
        lambda wildcards: COHORTS[wildcards.cohort].monitor.files,
    output:
        **outputs_of("monitor"),
    log:
        log_of("monitor"),
    group:
        group_of("monitor")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 30),
        runtime=scaled(5, 0.02),
    params:
        params_of("monitor"),
    script:
        "../../scripts/monitor.py"
