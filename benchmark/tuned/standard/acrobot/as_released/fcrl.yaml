# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000506071}
- {lr: 0.003, mse: 0.000349026}
- {lr: 0.005, mse: 0.000383972}
- {lr: 0.007, mse: 0.000562956}
- {lr: 0.01, mse: 0.000730334}
- {lr: 0.015, mse: 0.000802124}
- {lr: 0.02, mse: 0.00085225}
- {lr: 0.04, mse: 0.544875}
