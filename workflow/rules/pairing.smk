rule fit_readers:
    """Fit the reader model, audit the readers and check the model on held-out episodes."""
    input:
        **inputs_of("readers"),
    output:
        **outputs_of("readers"),
    log:
        log_of("readers"),
    group:
        group_of("readers")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 60),
        runtime=scaled(15, 0.1),
    params:
        params_of("readers"),
    script:
        "../../scripts/fit_readers.py"


rule simulate_pairing:
    """Simulate a year of screening under each of the paper's strategies."""
    input:
        **inputs_of("pairing"),
    output:
        **outputs_of("pairing"),
    log:
        log_of("pairing"),
    group:
        group_of("pairing")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(10, 0.2),
    params:
        params_of("pairing"),
    script:
        "../../scripts/simulate_pairing.py"


rule advise_pairing:
    """Judge each strategy on the shrunk model, and store the model for `doubleread pair`."""
    input:
        **inputs_of("advice"),
    output:
        **outputs_of("advice"),
    log:
        log_of("advice"),
    group:
        group_of("advice")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(10, 0.5),
    params:
        params_of("advice"),
    script:
        "../../scripts/advise_pairing.py"
