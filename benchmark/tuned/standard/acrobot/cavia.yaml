# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01, inner_lr: 1.0, inner_steps: 2}
seed: 999
steps: 2500
trials:
- {lr: 0.01, inner_lr: 1.0, inner_steps: 2, mse: 9.02621e-05}
- {lr: 0.005, inner_lr: 1.0, inner_steps: 2, mse: 0.00010614}
- {lr: 0.02, inner_lr: 1.0, inner_steps: 2, mse: 9.34489e-05}
- {lr: 0.04, inner_lr: 1.0, inner_steps: 2, mse: 0.00101922}
- {lr: 0.01, inner_lr: 0.3, inner_steps: 2, mse: 9.59434e-05}
- {lr: 0.01, inner_lr: 3.0, inner_steps: 2, mse: 9.33045e-05}
- {lr: 0.01, inner_lr: 10.0, inner_steps: 2, mse: 0.000145592}
- {lr: 0.01, inner_lr: 1.0, inner_steps: 1, mse: 0.000108873}
