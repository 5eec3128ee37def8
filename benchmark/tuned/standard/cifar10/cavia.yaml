# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.004, inner_lr: 1.0, inner_steps: 4}
seed: 999
steps: 1000
trials:
- {lr: 0.004, inner_lr: 1.0, inner_steps: 4, mse: 0.0238235}
- {lr: 0.001, inner_lr: 1.0, inner_steps: 4, mse: 0.0249304}
- {lr: 0.002, inner_lr: 1.0, inner_steps: 4, mse: 0.0247148}
- {lr: 0.008, inner_lr: 1.0, inner_steps: 4, mse: 0.0257372}
- {lr: 0.016, inner_lr: 1.0, inner_steps: 4, mse: 0.0373982}
- {lr: 0.004, inner_lr: 0.3, inner_steps: 4, mse: 0.0256822}
- {lr: 0.004, inner_lr: 3.0, inner_steps: 4, mse: 0.0244276}
- {lr: 0.004, inner_lr: 1.0, inner_steps: 2, mse: 0.0251659}
