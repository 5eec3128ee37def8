# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002}
seed: 999
steps: 1000
trials:
- {lr: 0.0005, mse: 0.0345084}
- {lr: 0.001, mse: 0.0319152}
- {lr: 0.002, mse: 0.0317351}
- {lr: 0.004, mse: 0.0344832}
