# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.0003}
seed: 999
steps: 1200
trials:
- {lr: 0.0003, log_likelihood: -1.38781}
- {lr: 0.001, log_likelihood: -1.4359}
- {lr: 0.003, log_likelihood: -1.44653}
