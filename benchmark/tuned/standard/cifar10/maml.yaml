# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002, inner_lr: 0.1, inner_steps: 2}
seed: 999
steps: 1000
trials:
- {lr: 0.002, inner_lr: 0.1, inner_steps: 2, mse: 0.0322923}
- {lr: 0.0005, inner_lr: 0.1, inner_steps: 2, mse: 0.0348983}
- {lr: 0.001, inner_lr: 0.1, inner_steps: 2, mse: 0.0326171}
- {lr: 0.004, inner_lr: 0.1, inner_steps: 2, mse: 0.0326869}
- {lr: 0.008, inner_lr: 0.1, inner_steps: 2, mse: 0.0339466}
- {lr: 0.002, inner_lr: 0.03, inner_steps: 2, mse: 0.0348466}
- {lr: 0.002, inner_lr: 0.3, inner_steps: 2, mse: 0.0423288}
- {lr: 0.002, inner_lr: 0.1, inner_steps: 1, mse: 0.0338604}
