# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, kl_weight: 3.0, temperature: 10.0}
seed: 999
steps: 840000
trials:
- {lr: 0.001, kl_weight: 3.0, temperature: 0.05, return: 3.38843}
- {lr: 0.002, kl_weight: 3.0, temperature: 0.05, return: 2.88295}
- {lr: 0.001, kl_weight: 1.0, temperature: 0.05, return: 1.43707}
- {lr: 0.001, kl_weight: 10.0, temperature: 0.05, return: 2.56401}
- {lr: 0.001, kl_weight: 3.0, temperature: 0.005, return: 4.15036}
- {lr: 0.001, kl_weight: 3.0, temperature: 1.0, return: 4.44878}
- {lr: 0.001, kl_weight: 3.0, temperature: 10.0, return: 9.25788}
- {lr: 0.001, kl_weight: 3.0, temperature: 100.0, return: 3.52853}
