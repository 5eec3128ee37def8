# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.002, temperature: 0.1}
seed: 999
steps: 1000
trials:
- {lr: 0.002, temperature: 0.1, mse: 0.0316838}
- {lr: 0.001, temperature: 0.1, mse: 0.0336987}
- {lr: 0.004, temperature: 0.1, mse: 0.0341611}
- {lr: 0.002, temperature: 0.03, mse: 0.0350093}
- {lr: 0.002, temperature: 1.0, mse: 0.0323223}
- {lr: 0.002, temperature: 0.1, gate_warm_up: 0.3, mse: 0.0332963}
- {lr: 0.002, temperature: 0.1, gumbel_noise: true, mse: 0.0331236}
- {lr: 0.002, temperature: 10.0, gate_warm_up: 0.3, mse: 0.0358343}
