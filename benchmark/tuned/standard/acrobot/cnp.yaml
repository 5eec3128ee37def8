# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000292948}
- {lr: 0.003, mse: 0.000191652}
- {lr: 0.005, mse: 0.000158352}
- {lr: 0.01, mse: 0.000151336}
