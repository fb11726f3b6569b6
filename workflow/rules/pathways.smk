rule evaluate_pathways:
    """Choose each pathway's thresholds on the development set, and judge it on the rest."""
    input:
        **inputs_of("pathways"),
    output:
        **outputs_of("pathways"),
    log:
        log_of("pathways"),
    benchmark:
        benchmark_of("pathways")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1200, 60),
        runtime=scaled(15, 0.2),
    params:
        params_of("pathways"),
    script:
        "../../scripts/evaluate_pathways.py"
