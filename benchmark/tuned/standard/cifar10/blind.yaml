# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.004}
seed: 999
steps: 1000
trials:
- {lr: 0.0005, mse: 0.0647955}
- {lr: 0.001, mse: 0.0647582}
- {lr: 0.002, mse: 0.0647252}
- {lr: 0.004, mse: 0.0647071}
