# snakemake --profile profiles/slurm, or doubleread run --profile profiles/slurm. See docs/cluster.md.
executor: slurm
jobs: 50
retries: 2               # each attempt multiplies a job's memory and time
latency-wait: 60
rerun-incomplete: true
nolock: true
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
