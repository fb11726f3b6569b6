# doubleread: who should read with whom, and where should an AI go?

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/hooks.smk"


report: "workflow/report/workflow.rst"


rule all:
    input:
        OUTPUTS,
        last_step,


rule tidy_up:
    """Tells `finish` that a full run is complete, so that it sets aside the results of other configs."""
    input:
        OUTPUTS,
    output:
        touch(TIDY),
    localrule: True


include: "workflow/rules/cohorts.smk"
include: "workflow/rules/pairing.smk"
include: "workflow/rules/pathways.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/advice.smk"
include: "workflow/rules/papers.smk"
include: "workflow/rules/share.smk"


onstart:
    begin()


onsuccess:
    finish()


onerror:
    show_problems()
