# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.004}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.041191}
- {lr: 0.0005, mse: 0.0408583}
- {lr: 0.001, mse: 0.0399178}
- {lr: 0.0015, mse: 0.0399617}
- {lr: 0.002, mse: 0.0397861}
- {lr: 0.003, mse: 0.0399493}
- {lr: 0.004, mse: 0.0395997}
- {lr: 0.008, mse: 0.0401571}
