GROUP = "{task}/{method}/seeds{seeds}-{key}-{launch}"


wildcard_constraints:
    task=r"\w+",
    method=r"\w+",
    key="[0-9a-f]+",
    seed=r"\d+",
    seeds=r"[\d_]+",  # Snakemake splits a cluster job's wildcards at commas
    launch=r"\d+",


rule train:
    """One run. The key in its path hashes its settings and source, so no input is needed."""
    output:
        record=update(f"{wiring.results}/runs/{{task}}/{{method}}/seed{{seed}}-{{key}}/record.json"),
    log:
        f"{wiring.results}/logs/{{task}}/{{method}}/seed{{seed}}-{{key}}.log",
    threads: wiring.training_threads
    resources:
        **wiring.training_resources,
    run:
        shell(
            "{wiring.job:q} train {log:q} {wildcards.key} {wildcards.seed} {wiring.started} &> {log:q}"
        )


rule train_seeds:
    """A cell's missing seeds together. Their records are not outputs, so a failure spares them."""
    output:
        done=temp(touch(f"{wiring.results}/jobs/{GROUP}.done")),
    log:
        f"{wiring.results}/logs/{GROUP}.log",
    threads: wiring.training_threads
    resources:
        **wiring.training_resources,
    run:
        shell("{wiring.job:q} train {log:q} {wildcards.key} {wildcards.seeds} 0 &> {log:q}")
