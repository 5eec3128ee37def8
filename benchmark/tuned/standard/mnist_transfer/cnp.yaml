# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 900
trials:
- {lr: 0.0003, log_likelihood: 0.445823}
- {lr: 0.001, log_likelihood: 0.895241}
- {lr: 0.003, log_likelihood: 0.91888}
