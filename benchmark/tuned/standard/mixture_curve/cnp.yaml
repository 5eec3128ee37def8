# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: 1.6097}
- {lr: 0.001, log_likelihood: 1.87798}
- {lr: 0.002, log_likelihood: 1.92288}
- {lr: 0.003, log_likelihood: 2.26817}
- {lr: 0.005, log_likelihood: 2.04575}
- {lr: 0.01, log_likelihood: 0.408688}
- {lr: 0.02, log_likelihood: 0.34897}
- {lr: 0.03, log_likelihood: -0.0386361}
