# The rules for one cohort, which follow from their stages in src/doubleread/runner/stages.py.

LONGEST_CHAINS = ("pairing", "pathways")  # their jobs go first, so that the short ones fill the cores at the end


def add_rule(stage, outputs, papers, suffix=""):
    """A function, since Snakemake reads a rule's `script` again when a job runs, long after a loop has moved on."""

    rule:
        name:
            stage.rule + suffix
        input:
            unpack(inputs_of(stage, papers)),
        output:
            **outputs,
        log:
            stage.logs(suffix=suffix)[0],
        priority: 2 if stage.name == "cohort" else int(stage.analysis in LONGEST_CHAINS)
        group:
            group_of(stage.name + suffix)
        conda:
            ENVIRONMENT
        resources:
            mem_mb=scaled(*stage.memory),
            runtime=scaled(*stage.minutes),
        params:
            params_of(stage.name),
        script:
            f"../../scripts/{stage.script}.py"


for stage in STAGES.values():
    if stage.per_cohort and not stage.sharded:
        add_rule(stage, outputs_of(stage.name, WITH_PAPERS), WITH_PAPERS)
        if stage.for_papers and not WITH_PAPERS:
            add_rule(stage, paper_outputs_of(stage), True, FOR_PAPERS)
