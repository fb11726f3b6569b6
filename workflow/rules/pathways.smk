rule evaluate_pathways:
    """Choose each pathway's thresholds on the development set, and judge it on the rest."""
    input:
        **inputs_of("pathways"),
    output:
        **outputs_of("pathways"),
    log:
        log_of("pathways"),
    group:
        group_of("pathways")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1600, 60),
        runtime=scaled(15, 0.2),
    params:
        params_of("pathways"),
    script:
        "../../scripts/evaluate_pathways.py"


rule add_costs:
    """Price each pathway from its saved totals, so that new prices replay nothing."""
    input:
        **inputs_of("costs"),
    output:
        **outputs_of("costs"),
    log:
        log_of("costs"),
    group:
        group_of("costs")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 10),
        runtime=scaled(5),
    params:
        params_of("costs"),
    script:
        "../../scripts/add_costs.py"
