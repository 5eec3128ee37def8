# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: 1.45961}
- {lr: 0.001, log_likelihood: 1.70263}
- {lr: 0.002, log_likelihood: 2.03402}
- {lr: 0.003, log_likelihood: 2.16733}
- {lr: 0.005, log_likelihood: 1.45813}
- {lr: 0.01, log_likelihood: 0.382276}
- {lr: 0.02, log_likelihood: 0.425306}
- {lr: 0.03, log_likelihood: -0.385419}
