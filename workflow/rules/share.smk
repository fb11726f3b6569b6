KEY = "results/private/pseudonyms.key"


rule make_key:
    """Draw the key behind the readers' pseudonyms, once for the folder."""
    output:
        KEY,
    log:
        "results/logs/make_key.log",
    benchmark:
        "results/logs/make_key.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    params:
        {},
    script:
        "../../scripts/make_key.py"


for analysis, figures in FIGURES.items():

    rule:
        name:
            f"draw_{analysis}"
        input:
            results=lambda wildcards, analysis=analysis: cohort_results(wildcards.cohort, [analysis]),
            key=KEY,
        output:
            png=[captioned(figure) for figure in figures],
            pdf=[f"results/{{cohort}}/figures/{figure}.pdf" for figure in figures],
            for_report=directory(f"results/private/figures/{{cohort}}/{analysis}"),
        log:
            f"results/logs/{{cohort}}/draw_{analysis}.log",
        benchmark:
            f"results/logs/{{cohort}}/draw_{analysis}.tsv"
        wildcard_constraints:
            cohort=one_of(cohorts_with(analysis)),
        conda:
            ENVIRONMENT
        resources:
            mem_mb=scaled(1000, 40),
            runtime=scaled(10, 0.2),
        params:
            figure_params(analysis),
        script:
            "../../scripts/draw_figures.py"


rule write_report:
    """Write what may leave the building."""
    input:
        results=[cohort_results(cohort) for cohort in COHORTS],
        figures=[f"results/private/figures/{cohort}/{analysis}" for cohort in COHORTS for analysis in ANALYSES[cohort]],
        reproduction=["results/papers/reproduction.csv"] if REBUILDS else [],
        key=KEY,
    output:
        report="results/share/report.html",
        workbook="results/share/tables.xlsx",
        pseudonyms="results/private/pseudonyms.csv",
        summary="results/summary.txt",
    log:
        "results/logs/write_report.log",
    benchmark:
        "results/logs/write_report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.2),
    params:
        report_params,
    script:
        "../../scripts/write_report.py"
