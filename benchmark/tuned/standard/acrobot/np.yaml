# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000245858}
- {lr: 0.003, mse: 0.000207886}
- {lr: 0.005, mse: 0.000146909}
- {lr: 0.01, mse: 0.000137456}
