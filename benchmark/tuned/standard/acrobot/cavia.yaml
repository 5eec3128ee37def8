# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01, inner_lr: 1.0, inner_steps: 2}
seed: 999
steps: 2500
trials:
- {lr: 0.005, inner_lr: 1.0, inner_steps: 1, mse: 0.000127454}
- {lr: 0.005, inner_lr: 3.0, inner_steps: 2, mse: 0.00011482}
- {lr: 0.01, inner_lr: 3.0, inner_steps: 1, mse: 0.000105976}
- {lr: 0.01, inner_lr: 1.0, inner_steps: 2, mse: 9.0714e-05}
