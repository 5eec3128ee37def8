# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.01}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: -0.577758}
- {lr: 0.001, log_likelihood: -0.504177}
- {lr: 0.002, log_likelihood: -0.472608}
- {lr: 0.003, log_likelihood: -0.459897}
- {lr: 0.005, log_likelihood: -0.445711}
- {lr: 0.01, log_likelihood: -0.431139}
- {lr: 0.02, log_likelihood: -0.438062}
- {lr: 0.03, log_likelihood: -1.07744}
