# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000244601}
- {lr: 0.003, mse: 0.000185612}
- {lr: 0.005, mse: 0.000137729}
- {lr: 0.01, mse: 0.000143071}
