# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {inner_lr: 0.01, initial_sd: 2.0}
seed: 999
steps: 840000
trials:
- {inner_lr: 0.3, initial_sd: 2.0, return: 4.68705}
- {inner_lr: 0.001, initial_sd: 2.0, return: 3.85898}
- {inner_lr: 0.01, initial_sd: 2.0, return: 4.80689}
- {inner_lr: 0.03, initial_sd: 2.0, return: 4.80375}
- {inner_lr: 0.1, initial_sd: 2.0, return: 0.188821}
- {inner_lr: 0.3, initial_sd: 1.0, return: 1.71508}
- {inner_lr: 0.3, initial_sd: 3.0, return: 1.86962}
- {inner_lr: 0.3, initial_sd: 6.0, return: 1.57734}
