# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000810965}
- {lr: 0.003, mse: 0.000774936}
- {lr: 0.005, mse: 0.000762144}
- {lr: 0.007, mse: 0.000764513}
- {lr: 0.01, mse: 0.000761009}
- {lr: 0.015, mse: 0.00076551}
- {lr: 0.02, mse: 0.000770557}
- {lr: 0.04, mse: 0.0874636}
