from doubleread.results.catalogue import READER_FIGURES

for analysis, figures in FIGURES.items():

    rule:
        name:
            f"draw_{analysis}"
        input:
            results=lambda wildcards, analysis=analysis: cohort_results(wildcards.cohort, [analysis]),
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
    """Write what may leave the building, and the reader audit, which may not."""
    input:
        results=[cohort_results(cohort) for cohort in COHORTS],
        figures=[f"results/private/figures/{cohort}/{analysis}" for cohort in COHORTS for analysis in ANALYSES[cohort]],
        reproduction=["results/papers/reproduction.csv"] if REBUILDS else [],
        audit_figures=[
            f"results/{cohort}/figures/{name}.png" for cohort in cohorts_with("pairing") for name in READER_FIGURES
        ],
    output:
        report="results/share/report.html",
        workbook="results/share/tables.xlsx",
        readers="results/private/readers.html",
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
