# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000261264}
- {lr: 0.003, mse: 0.000187043}
- {lr: 0.005, mse: 0.000150585}
- {lr: 0.007, mse: 0.000167831}
- {lr: 0.01, mse: 0.00017334}
- {lr: 0.015, mse: 0.00019474}
- {lr: 0.02, mse: 0.0263273}
- {lr: 0.04, mse: 0.544875}
