# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.02}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: -0.557216}
- {lr: 0.001, log_likelihood: -0.502845}
- {lr: 0.002, log_likelihood: -0.457446}
- {lr: 0.003, log_likelihood: -0.453939}
- {lr: 0.005, log_likelihood: -0.454024}
- {lr: 0.01, log_likelihood: -0.427777}
- {lr: 0.02, log_likelihood: -0.423524}
- {lr: 0.03, log_likelihood: -0.432791}
