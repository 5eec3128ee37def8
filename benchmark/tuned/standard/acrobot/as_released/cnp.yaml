# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.007}
seed: 999
steps: 2500
trials:
- {lr: 0.002, mse: 0.000430519}
- {lr: 0.003, mse: 0.000276165}
- {lr: 0.005, mse: 0.000162954}
- {lr: 0.007, mse: 0.000134921}
- {lr: 0.01, mse: 0.000156369}
- {lr: 0.015, mse: 0.000142693}
- {lr: 0.02, mse: 0.000379793}
- {lr: 0.04, mse: 0.00101697}
