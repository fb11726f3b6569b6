from doubleread.vocabulary import COUNTRIES

REBUILDS = {name: cohort.source.reconstruct for name, cohort in COHORTS.items() if cohort.source.reconstruct}
# Victoria's readers are illustrative, so they stay out of the panels where one of the paper's own countries is there.
PAIRING_PANELS = [
    name
    for name in cohorts_with("pairing")
    if REBUILDS.get(name) != "victoria" or set(REBUILDS.values()).isdisjoint(COUNTRIES)
]
AI_ANALYSES = ["scores", "pathways"]
PAPER_COHORTS = {
    "gommers2024": PAIRING_PANELS,
    "frazer2022": cohorts_with("scores"),
    "reproduction.csv": REBUILDS,
    "reproduction.md": REBUILDS,
}

paper_targets = lambda: [f"results/papers/{target}" for target, cohorts in PAPER_COHORTS.items() if cohorts]
# The cohorts are listed because their order decides the panels and the files' names.
paper_params = lambda cohorts: {
    "cohorts": cohorts,
    "levels": [COHORTS[name].settings.inference.level for name in cohorts],
    "library": library_digest(presentation=True),
}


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
            paper_params(PAIRING_PANELS),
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
            paper_params(cohorts_with("scores")),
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
            {"rebuilds": REBUILDS, "library": library_digest(presentation=True)},
        script:
            "../../scripts/reproduction.py"
