# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.005, kl_weight: 3.0}
seed: 999
steps: 840000
trials:
- {lr: 0.001, kl_weight: 3.0, return: 3.62691}
- {lr: 0.0003, kl_weight: 3.0, return: 3.72838}
- {lr: 0.002, kl_weight: 3.0, return: 6.53765}
- {lr: 0.005, kl_weight: 3.0, return: 9.99321}
- {lr: 0.01, kl_weight: 3.0, return: 9.74184}
- {lr: 0.001, kl_weight: 0.3, return: 5.1599}
- {lr: 0.001, kl_weight: 1.0, return: 7.29257}
- {lr: 0.001, kl_weight: 10.0, return: 3.58737}
