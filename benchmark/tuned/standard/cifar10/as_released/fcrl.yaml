# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, mse: 0.0385878}
- {lr: 0.0005, mse: 0.0375796}
- {lr: 0.001, mse: 0.0372013}
- {lr: 0.0015, mse: 0.0378078}
- {lr: 0.002, mse: 0.0379794}
- {lr: 0.003, mse: 0.0382223}
- {lr: 0.004, mse: 0.0383629}
- {lr: 0.008, mse: 0.0390947}
