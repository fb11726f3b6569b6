# Snakemake finds this profile by itself.
rerun-incomplete: true   # redo what a killed run left half done
nolock: true             # the workflow takes a system lock instead, which a crash releases
scheduler: greedy        # the jobs are few, and the solver takes longer to start than it saves
