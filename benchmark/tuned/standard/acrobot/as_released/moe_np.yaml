# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005, temperature: 1.0}
seed: 999
steps: 2500
trials:
- {lr: 0.01, temperature: 1.0, mse: 0.000176603}
- {lr: 0.002, temperature: 1.0, mse: 0.000469373}
- {lr: 0.005, temperature: 1.0, mse: 0.000147843}
- {lr: 0.02, temperature: 1.0, mse: 0.00027569}
- {lr: 0.01, temperature: 0.1, mse: 0.000164427}
- {lr: 0.01, temperature: 3.0, mse: 0.00017299}
- {lr: 0.01, temperature: 1.0, gate_warm_up: 0.3, mse: 0.000175078}
- {lr: 0.01, temperature: 0.1, gate_warm_up: 0.3, mse: 0.000160913}
