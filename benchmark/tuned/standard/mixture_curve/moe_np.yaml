# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: 1.60647}
- {lr: 0.001, log_likelihood: 1.88256}
- {lr: 0.002, log_likelihood: 2.07457}
- {lr: 0.003, log_likelihood: 2.14328}
- {lr: 0.005, log_likelihood: 2.13865}
- {lr: 0.01, log_likelihood: 0.460971}
- {lr: 0.02, log_likelihood: 1.68788}
- {lr: 0.03, log_likelihood: 0.593066}
