# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.003}
seed: 999
steps: 800
trials:
- {lr: 0.0005, log_likelihood: 1.57747}
- {lr: 0.001, log_likelihood: 1.71666}
- {lr: 0.002, log_likelihood: 1.62668}
- {lr: 0.003, log_likelihood: 2.19352}
- {lr: 0.005, log_likelihood: 2.16286}
- {lr: 0.01, log_likelihood: 0.515204}
- {lr: 0.02, log_likelihood: 2.12951}
- {lr: 0.03, log_likelihood: -0.242668}
