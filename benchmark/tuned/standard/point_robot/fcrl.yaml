# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, kl_weight: 0.1}
seed: 999
steps: 840000
trials:
- {lr: 0.001, kl_weight: 3.0, return: 4.48213}
- {lr: 0.0003, kl_weight: 3.0, return: 3.90067}
- {lr: 0.002, kl_weight: 3.0, return: 7.27794}
- {lr: 0.005, kl_weight: 3.0, return: 7.57081}
- {lr: 0.001, kl_weight: 0.01, return: 3.82634}
- {lr: 0.001, kl_weight: 0.1, return: 11.1281}
- {lr: 0.001, kl_weight: 0.3, return: 9.28461}
- {lr: 0.001, kl_weight: 1.0, return: 7.5066}
