# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.015}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000820567}
- {lr: 0.003, mse: 0.000803639}
- {lr: 0.005, mse: 0.000785679}
- {lr: 0.007, mse: 0.000773608}
- {lr: 0.01, mse: 0.000767495}
- {lr: 0.015, mse: 0.0007594}
- {lr: 0.02, mse: 0.000778416}
- {lr: 0.04, mse: 0.00166859}
