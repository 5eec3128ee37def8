cores: all
resources: [gpu=1]
keep-going: true # a failed run holds up no other
rerun-triggers: mtime # paths already carry a hash of the settings and the source
# Records are atomic and runs lock themselves, so after a kill the same command just continues.
ignore-incomplete: true
nolock: true
force-use-threads: true # each rule starts its own process, so Snakemake need not start another
scheduler: greedy # the jobs are alike, so a solver would gain nothing
