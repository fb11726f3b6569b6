if PAIRING_PANELS:

    rule gommers2024:
        """Draw every figure and table of Gommers 2024."""
        input:
            [cohort_results(name, ["pairing"]) for name in PAIRING_PANELS],
        output:
            directory("results/papers/gommers2024"),
        log:
            "results/logs/gommers2024.log",
        benchmark:
            "results/logs/gommers2024.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=scaled(1000, 20),
            runtime=scaled(10, 0.2),
        params:
            paper_params(PAIRING_PANELS, ["pairing"]),
        script:
            "../../scripts/gommers2024.py"


if cohorts_with("scores"):

    rule frazer2022:
        """Draw every figure and table of Frazer 2022."""
        input:
            [cohort_results(name, AI_ANALYSES) for name in cohorts_with("scores")],
        output:
            directory("results/papers/frazer2022"),
        log:
            "results/logs/frazer2022.log",
        benchmark:
            "results/logs/frazer2022.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=scaled(1000, 20),
            runtime=scaled(10, 0.2),
        params:
            paper_params(cohorts_with("scores"), AI_ANALYSES),
        script:
            "../../scripts/frazer2022.py"


if REBUILDS:

    rule reproduction:
        """Set each published number beside ours."""
        input:
            [cohort_results(name, None if rebuilt in COUNTRIES else AI_ANALYSES) for name, rebuilt in REBUILDS.items()],
        output:
            table="results/papers/reproduction.csv",
            page="results/papers/reproduction.md",
        log:
            "results/logs/reproduction.log",
        benchmark:
            "results/logs/reproduction.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=scaled(800),
            runtime=scaled(5),
        params:
            paper_params(REBUILDS, ["pairing", *AI_ANALYSES]),
        script:
            "../../scripts/reproduction.py"
