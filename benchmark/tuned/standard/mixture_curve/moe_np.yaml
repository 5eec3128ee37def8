# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003, temperature: 0.1, gate_warm_up: 0.3}
seed: 999
steps: 800
trials:
- {lr: 0.003, temperature: 0.1, gate_warm_up: 0.3, log_likelihood: 2.29237}
- {lr: 0.001, temperature: 0.1, gate_warm_up: 0.3, log_likelihood: 1.92863}
- {lr: 0.01, temperature: 0.1, gate_warm_up: 0.3, log_likelihood: 1.46423}
- {lr: 0.003, temperature: 0.03, gate_warm_up: 0.3, log_likelihood: 2.23991}
- {lr: 0.003, temperature: 1.0, gate_warm_up: 0.3, log_likelihood: 2.19606}
- {lr: 0.003, temperature: 1.0, log_likelihood: 2.1322}
- {lr: 0.003, temperature: 0.1, gate_warm_up: 0.3, gumbel_noise: true, log_likelihood: 2.07558}
- {lr: 0.003, temperature: 0.1, log_likelihood: 2.18352}
