"""The Snakemake workflow, and the Python behind its rules."""
