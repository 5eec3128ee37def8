# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.008}
seed: 999
steps: 1000
trials:
- {lr: 0.001, mse: 0.0647584}
- {lr: 0.002, mse: 0.0647251}
- {lr: 0.003, mse: 0.0647112}
- {lr: 0.004, mse: 0.0647063}
- {lr: 0.008, mse: 0.0647062}
- {lr: 0.015, mse: 0.064763}
- {lr: 0.03, mse: 0.0647238}
- {lr: 0.06, mse: 0.0650617}
