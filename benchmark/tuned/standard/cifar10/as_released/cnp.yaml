# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.0015}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.0351381}
- {lr: 0.0005, mse: 0.0332092}
- {lr: 0.001, mse: 0.0322335}
- {lr: 0.0015, mse: 0.0313396}
- {lr: 0.002, mse: 0.0316291}
- {lr: 0.003, mse: 0.0321079}
- {lr: 0.004, mse: 0.0334693}
- {lr: 0.008, mse: 0.0353876}
