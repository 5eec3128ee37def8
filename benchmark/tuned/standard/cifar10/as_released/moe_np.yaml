# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002, temperature: 1.0, gate_warm_up: 0.3}
seed: 999
steps: 1000
trials:
- {lr: 0.002, temperature: 1.0, mse: 0.0320188}
- {lr: 0.0005, temperature: 1.0, mse: 0.0345289}
- {lr: 0.001, temperature: 1.0, mse: 0.0332269}
- {lr: 0.004, temperature: 1.0, mse: 0.0336073}
- {lr: 0.002, temperature: 0.1, mse: 0.0331788}
- {lr: 0.002, temperature: 3.0, mse: 0.0315288}
- {lr: 0.002, temperature: 1.0, gate_warm_up: 0.3, mse: 0.0305972}
- {lr: 0.002, temperature: 0.1, gate_warm_up: 0.3, mse: 0.0326672}
