# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.02}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: -0.571561}
- {lr: 0.001, log_likelihood: -0.493524}
- {lr: 0.002, log_likelihood: -0.464537}
- {lr: 0.003, log_likelihood: -0.449418}
- {lr: 0.005, log_likelihood: -0.430878}
- {lr: 0.01, log_likelihood: -0.428765}
- {lr: 0.02, log_likelihood: -0.425012}
- {lr: 0.03, log_likelihood: -0.753812}
