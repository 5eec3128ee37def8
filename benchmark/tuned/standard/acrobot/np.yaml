# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000294553}
- {lr: 0.003, mse: 0.000174559}
- {lr: 0.005, mse: 0.000142159}
- {lr: 0.01, mse: 0.000222863}
