# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.036087}
- {lr: 0.0005, mse: 0.0350508}
- {lr: 0.001, mse: 0.0338642}
- {lr: 0.0015, mse: 0.034485}
- {lr: 0.002, mse: 0.0343777}
- {lr: 0.003, mse: 0.0347975}
- {lr: 0.004, mse: 0.0353656}
- {lr: 0.008, mse: 0.0381285}
