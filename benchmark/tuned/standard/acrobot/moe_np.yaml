# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01, temperature: 30.0, gate_warm_up: 0.3}
seed: 999
steps: 2500
trials:
- {lr: 0.01, temperature: 10.0, gate_warm_up: 0.3, mse: 0.000144332}
- {lr: 0.005, temperature: 10.0, gate_warm_up: 0.3, mse: 0.000150349}
- {lr: 0.02, temperature: 10.0, gate_warm_up: 0.3, mse: 0.0266879}
- {lr: 0.01, temperature: 30.0, gate_warm_up: 0.3, mse: 0.000133092}
- {lr: 0.01, temperature: 100.0, gate_warm_up: 0.3, mse: 0.000142374}
- {lr: 0.01, temperature: 10.0, gate_warm_up: 0.3, gumbel_noise: true, mse: 0.000139717}
- {lr: 0.01, temperature: 1.0, mse: 0.000150093}
- {lr: 0.01, temperature: 0.1, mse: 0.000159289}
