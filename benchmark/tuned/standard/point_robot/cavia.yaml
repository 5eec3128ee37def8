# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.
chosen: {inner_lr: 10.0, initial_sd: 3.0}
seed: 999
steps: 840000
trials:
- {inner_lr: 10.0, initial_sd: 3.0, return: 7.27498}
- {inner_lr: 1.0, initial_sd: 3.0, return: 6.9187}
- {inner_lr: 3.0, initial_sd: 3.0, return: 7.04042}
- {inner_lr: 30.0, initial_sd: 3.0, return: 4.88729}
- {inner_lr: 100.0, initial_sd: 3.0, return: 1.96704}
- {inner_lr: 10.0, initial_sd: 1.0, return: 3.21502}
- {inner_lr: 10.0, initial_sd: 2.0, return: 7.02946}
- {inner_lr: 10.0, initial_sd: 6.0, return: 4.52744}
