# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.0353461}
- {lr: 0.0005, mse: 0.034494}
- {lr: 0.001, mse: 0.0318911}
- {lr: 0.0015, mse: 0.0318383}
- {lr: 0.002, mse: 0.0315806}
- {lr: 0.003, mse: 0.0328904}
- {lr: 0.004, mse: 0.0344706}
- {lr: 0.008, mse: 0.0355874}
