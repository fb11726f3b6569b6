rule fit_readers:
    """Fit the reader model, audit the readers and check the model on held-out episodes."""
    input:
        cohort_data(),
    output:
        **tables("readers"),
        model="results/{cohort}/data/readers.json",
    log:
        "results/logs/{cohort}/fit_readers.log",
    benchmark:
        "results/logs/{cohort}/fit_readers.tsv"
    wildcard_constraints:
        cohort=one_of(cohorts_with("pairing")),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 60),
        runtime=scaled(15, 0.1),
    params:
        stage("readers"),
    script:
        "../../scripts/fit_readers.py"


rule simulate_pairing:
    """Simulate a year of screening under each of the paper's strategies."""
    input:
        "results/{cohort}/data/readers.json",
    output:
        **tables("pairing"),
    log:
        "results/logs/{cohort}/simulate_pairing.log",
    benchmark:
        "results/logs/{cohort}/simulate_pairing.tsv"
    wildcard_constraints:
        cohort=one_of(cohorts_with("pairing")),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(10, 0.2),
    params:
        stage("pairing"),
    script:
        "../../scripts/simulate_pairing.py"


rule advise_pairing:
    """Judge each strategy on the shrunk model, and store the model for `doubleread pair`."""
    input:
        "results/{cohort}/data/readers.json",
    output:
        **tables("advice"),
        model="results/{cohort}/pairing_model.json",
    log:
        "results/logs/{cohort}/advise_pairing.log",
    benchmark:
        "results/logs/{cohort}/advise_pairing.tsv"
    wildcard_constraints:
        cohort=one_of(cohorts_with("pairing")),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(10, 0.5),
    params:
        stage("advice"),
    script:
        "../../scripts/advise_pairing.py"
