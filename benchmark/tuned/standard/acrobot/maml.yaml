# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005, inner_lr: 0.1, inner_steps: 2}
seed: 999
steps: 2500
trials:
- {lr: 0.005, inner_lr: 0.1, inner_steps: 2, mse: 0.000146164}
- {lr: 0.005, inner_lr: 0.3, inner_steps: 1, mse: 0.000282654}
- {lr: 0.01, inner_lr: 0.1, inner_steps: 1, mse: 0.00019061}
- {lr: 0.01, inner_lr: 0.3, inner_steps: 2, mse: 0.000231936}
