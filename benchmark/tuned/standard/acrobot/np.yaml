# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000265506}
- {lr: 0.003, mse: 0.000199868}
- {lr: 0.005, mse: 0.000156362}
- {lr: 0.007, mse: 0.000152994}
- {lr: 0.01, mse: 0.00015086}
- {lr: 0.015, mse: 0.0245762}
- {lr: 0.02, mse: 0.00125476}
- {lr: 0.04, mse: 0.035205}
