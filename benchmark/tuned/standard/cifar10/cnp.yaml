# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.0015}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.0358184}
- {lr: 0.0005, mse: 0.0340787}
- {lr: 0.001, mse: 0.033561}
- {lr: 0.0015, mse: 0.033036}
- {lr: 0.002, mse: 0.0340201}
- {lr: 0.003, mse: 0.0345342}
- {lr: 0.004, mse: 0.0354094}
- {lr: 0.008, mse: 0.0377749}
