# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002, temperature: 3.0}
seed: 999
steps: 1000
trials:
- {lr: 0.002, temperature: 1.0, mse: 0.0314521}
- {lr: 0.0005, temperature: 1.0, mse: 0.0337331}
- {lr: 0.001, temperature: 1.0, mse: 0.0318769}
- {lr: 0.004, temperature: 1.0, mse: 0.0333378}
- {lr: 0.002, temperature: 0.1, mse: 0.0320146}
- {lr: 0.002, temperature: 3.0, mse: 0.030817}
- {lr: 0.002, temperature: 1.0, gate_warm_up: 0.3, mse: 0.0313712}
- {lr: 0.002, temperature: 0.1, gate_warm_up: 0.3, mse: 0.0323982}
