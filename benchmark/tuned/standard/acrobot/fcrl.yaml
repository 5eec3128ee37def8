# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.007}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000253219}
- {lr: 0.003, mse: 0.000173846}
- {lr: 0.005, mse: 0.000145998}
- {lr: 0.007, mse: 0.000133244}
- {lr: 0.01, mse: 0.000160815}
- {lr: 0.015, mse: 0.000211876}
- {lr: 0.02, mse: 0.0264331}
- {lr: 0.04, mse: 0.544878}
