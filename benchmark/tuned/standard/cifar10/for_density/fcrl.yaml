# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001}
seed: 999
steps: 1000
trials:
- {lr: 0.00025, log_likelihood: 0.828677}
- {lr: 0.0005, log_likelihood: 0.904653}
- {lr: 0.001, log_likelihood: 0.980262}
- {lr: 0.0015, log_likelihood: 0.966906}
- {lr: 0.002, log_likelihood: 0.963556}
- {lr: 0.003, log_likelihood: 0.951475}
- {lr: 0.004, log_likelihood: 0.938016}
- {lr: 0.008, log_likelihood: 0.803614}
