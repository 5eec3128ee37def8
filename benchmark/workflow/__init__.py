"""The Snakemake workflow: its rules, its profiles, and the files that each job needs."""
