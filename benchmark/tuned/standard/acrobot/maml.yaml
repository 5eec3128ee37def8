# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01, inner_lr: 0.1, inner_steps: 2}
seed: 999
steps: 2500
trials:
- {lr: 0.005, inner_lr: 0.1, inner_steps: 2, mse: 0.000146264}
- {lr: 0.003, inner_lr: 0.1, inner_steps: 2, mse: 0.000196259}
- {lr: 0.01, inner_lr: 0.1, inner_steps: 2, mse: 0.000143673}
- {lr: 0.02, inner_lr: 0.1, inner_steps: 2, mse: 0.000264265}
- {lr: 0.005, inner_lr: 0.01, inner_steps: 2, mse: 0.000766372}
- {lr: 0.005, inner_lr: 0.03, inner_steps: 2, mse: 0.000224327}
- {lr: 0.005, inner_lr: 0.3, inner_steps: 2, mse: 0.000253123}
- {lr: 0.005, inner_lr: 0.1, inner_steps: 1, mse: 0.000272516}
