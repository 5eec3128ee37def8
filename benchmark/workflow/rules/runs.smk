RUN = "{task}/{method}/seed{seed}-{key}"
WEIGHTS = f"{wiring.results}/weights/{RUN}.pt"
RECORD = f"{wiring.results}/runs/{RUN}/record.json"


wildcard_constraints:
    task=r"\w+",
    method=r"\w+",
    seed=r"\d+",
    key="[0-9a-f]+",


rule train:
    """The key in the path of the weights hashes the settings, the data and the code of training."""
    input:
        lambda wildcards: wiring.training_inputs(WEIGHTS.format(**wildcards)),
    output:
        update(WEIGHTS),
    log:
        f"{wiring.results}/logs/{RUN}.log",
    threads: lambda wildcards: wiring.threads(WEIGHTS.format(**wildcards))
    resources:
        **wiring.resources,
    run:
        launch(log, "train", *wiring.arguments(output[0]), log[0])


rule score:
    """The key in the path of the record also hashes those of scoring."""
    input:
        lambda wildcards: wiring.scoring_inputs(RECORD.format(**wildcards)),
    output:
        update(RECORD),
    log:
        f"{wiring.results}/logs/{RUN}.score.log",
    priority: 1
    threads: lambda wildcards: wiring.threads(RECORD.format(**wildcards))
    resources:
        **wiring.resources,
    run:
        launch(log, "score", *wiring.arguments(output[0]), log[0])
