# doubleread: who should read with whom, and where should an AI go?

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"


report: "workflow/report/workflow.rst"


rule all:
    input:
        "results/share/report.html",
        PAPER_TARGETS,


include: "workflow/rules/cohorts.smk"
include: "workflow/rules/pairing.smk"
include: "workflow/rules/pathways.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/papers.smk"
include: "workflow/rules/share.smk"


onsuccess:
    show_summary()


onerror:
    show_problems()
