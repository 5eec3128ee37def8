# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002, temperature: 10.0}
seed: 999
steps: 1000
trials:
- {lr: 0.002, temperature: 3.0, mse: 0.0308583}
- {lr: 0.001, temperature: 3.0, mse: 0.0317939}
- {lr: 0.004, temperature: 3.0, mse: 0.0317512}
- {lr: 0.002, temperature: 0.1, mse: 0.0320007}
- {lr: 0.002, temperature: 1.0, mse: 0.0314437}
- {lr: 0.002, temperature: 10.0, mse: 0.0307383}
- {lr: 0.002, temperature: 30.0, mse: 0.0308113}
- {lr: 0.002, temperature: 3.0, gate_warm_up: 0.3, mse: 0.030816}
