# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, inner_lr: 0.03, inner_steps: 2}
seed: 999
steps: 1000
trials:
- {lr: 0.001, inner_lr: 0.03, inner_steps: 2, mse: 0.0338924}
- {lr: 0.001, inner_lr: 0.2, inner_steps: 1, mse: 0.0355684}
- {lr: 0.003, inner_lr: 0.03, inner_steps: 1, mse: 0.0356447}
- {lr: 0.003, inner_lr: 0.2, inner_steps: 2, mse: 0.0385388}
