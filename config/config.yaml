# The defaults. Copy this file, edit it, and give it as: snakemake table1 --configfile FILE
budget: standard # or smoke, or paper
device: cpu # or cuda
split: test # or validation
reuse: [] # published, or folders of results
settings: {} # by method, or under `all`

# By default, each experiment has its own.
# seeds: 5
# methods: [cnp, moe_np]
