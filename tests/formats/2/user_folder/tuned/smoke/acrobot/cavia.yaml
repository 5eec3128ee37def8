# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01, inner_lr: 3.0, inner_steps: 1}
seed: 999
steps: 20
trials:
- {lr: 0.005, inner_lr: 1.0, inner_steps: 1, mse: 0.651985}
- {lr: 0.005, inner_lr: 3.0, inner_steps: 2, mse: 0.630295}
- {lr: 0.01, inner_lr: 3.0, inner_steps: 1, mse: 0.359739}
- {lr: 0.01, inner_lr: 1.0, inner_steps: 2, mse: 0.371347}
