# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 1200
trials:
- {lr: 0.0003, log_likelihood: -1.25061}
- {lr: 0.001, log_likelihood: -1.11033}
- {lr: 0.003, log_likelihood: -1.09519}
