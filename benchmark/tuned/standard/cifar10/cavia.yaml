# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, inner_lr: 1.0, inner_steps: 4}
seed: 999
steps: 1000
trials:
- {lr: 0.001, inner_lr: 1.0, inner_steps: 4, mse: 0.0252587}
- {lr: 0.001, inner_lr: 5.0, inner_steps: 2, mse: 0.0289651}
- {lr: 0.003, inner_lr: 1.0, inner_steps: 2, mse: 0.0259895}
- {lr: 0.003, inner_lr: 5.0, inner_steps: 4, mse: 0.0323854}
