# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.0015}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, log_likelihood: 0.833693}
- {lr: 0.0005, log_likelihood: 0.927582}
- {lr: 0.001, log_likelihood: 0.986328}
- {lr: 0.0015, log_likelihood: 1.01091}
- {lr: 0.002, log_likelihood: 0.974172}
- {lr: 0.003, log_likelihood: 0.962131}
- {lr: 0.004, log_likelihood: 0.925465}
- {lr: 0.008, log_likelihood: 0.820703}
