rule evaluate_scores:
    """Judge each AI score as a reader on its own, beside the human readers where there are any."""
    input:
        **inputs_of("scores"),
    output:
        **outputs_of("scores"),
    log:
        log_of("scores"),
    group:
        group_of("scores")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1200, 60),
        runtime=scaled(15, 0.2),
    params:
        params_of("scores"),
    script:
        "../../scripts/evaluate_scores.py"
