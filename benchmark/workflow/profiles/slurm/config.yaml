# snakemake table1 --workflow-profile slurm
# Each job's threads, memory, runtime and GPU come from its rule.
executor: slurm
jobs: 100
retries: 3 # a retry continues from the run's checkpoint
latency-wait: 60
# As in the default profile, which this one replaces.
keep-going: true
rerun-triggers: mtime
ignore-incomplete: true
nolock: true
force-use-threads: true
scheduler: greedy
