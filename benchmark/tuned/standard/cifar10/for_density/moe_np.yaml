# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.004, temperature: 10.0, gate_warm_up: 0.3}
seed: 999
steps: 1000
trials:
- {lr: 0.004, temperature: 10.0, gate_warm_up: 0.3, log_likelihood: 2.00143}
- {lr: 0.002, temperature: 10.0, gate_warm_up: 0.3, log_likelihood: 1.9045}
- {lr: 0.008, temperature: 10.0, gate_warm_up: 0.3, log_likelihood: 1.00075}
- {lr: 0.004, temperature: 3.0, gate_warm_up: 0.3, log_likelihood: 1.16634}
- {lr: 0.004, temperature: 30.0, gate_warm_up: 0.3, log_likelihood: 1.94431}
- {lr: 0.004, temperature: 10.0, log_likelihood: 1.9744}
- {lr: 0.004, temperature: 10.0, gate_warm_up: 0.3, gumbel_noise: true, log_likelihood: 1.16367}
- {lr: 0.002, temperature: 0.1, log_likelihood: 1.14347}
