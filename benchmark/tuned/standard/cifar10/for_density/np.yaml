# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, log_likelihood: 0.94835}
- {lr: 0.0005, log_likelihood: 1.01841}
- {lr: 0.001, log_likelihood: 1.14797}
- {lr: 0.0015, log_likelihood: 1.19956}
- {lr: 0.002, log_likelihood: 1.25113}
- {lr: 0.003, log_likelihood: 1.1067}
- {lr: 0.004, log_likelihood: 1.10359}
- {lr: 0.008, log_likelihood: 1.03284}
