# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, temperature: 1.0, gate_warm_up: 0.3}
seed: 999
steps: 800
trials:
- {lr: 0.001, temperature: 1.0, gate_warm_up: 0.3, log_likelihood: 0.968575}
- {lr: 0.0003, temperature: 1.0, gate_warm_up: 0.3, log_likelihood: -0.618012}
- {lr: 0.003, temperature: 1.0, gate_warm_up: 0.3, log_likelihood: 0.587375}
- {lr: 0.001, temperature: 0.1, gate_warm_up: 0.3, log_likelihood: 0.917743}
- {lr: 0.001, temperature: 3.0, gate_warm_up: 0.3, log_likelihood: -0.505963}
- {lr: 0.001, temperature: 1.0, log_likelihood: -0.492521}
- {lr: 0.001, temperature: 1.0, gate_warm_up: 0.3, gumbel_noise: true, log_likelihood: -0.506253}
- {lr: 0.003, temperature: 0.1, log_likelihood: -0.448992}
