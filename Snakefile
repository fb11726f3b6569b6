# doubleread: who should read with whom, and where should an AI go?


include: "workflow/rules/study.smk"


rule all:
    input:
        OUTPUTS,
        last_step,
