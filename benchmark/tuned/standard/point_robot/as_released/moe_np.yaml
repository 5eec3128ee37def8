# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {lr: 0.001, kl_weight: 3.0, temperature: 0.05}
seed: 999
steps: 840000
trials:
- {lr: 0.001, kl_weight: 3.0, temperature: 0.05, return: 4.76554}
- {lr: 0.002, kl_weight: 3.0, temperature: 0.05, return: 3.89118}
- {lr: 0.001, kl_weight: 0.3, temperature: 0.05, return: 3.92344}
- {lr: 0.001, kl_weight: 1.0, temperature: 0.05, return: 4.05284}
- {lr: 0.001, kl_weight: 10.0, temperature: 0.05, return: 4.16013}
- {lr: 0.001, kl_weight: 3.0, temperature: 0.005, return: 4.44235}
- {lr: 0.001, kl_weight: 3.0, temperature: 1.0, return: 4.24049}
- {lr: 0.001, kl_weight: 3.0, temperature: 10.0, return: 3.23863}
