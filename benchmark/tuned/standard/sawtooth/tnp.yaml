# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.0003}
seed: 999
steps: 1800
trials:
- {lr: 0.0003, log_likelihood: -0.177069}
- {lr: 0.001, log_likelihood: -0.177083}
- {lr: 0.003, log_likelihood: -0.17709}
