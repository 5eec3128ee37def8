# Later wins: the defaults in the code, `common`, the budget, then the values that `tune` chose.
# Settings under `all` go to the task, and to every method that has them.
common:
  blind: {loss: squared_error} # the control is trained on the very metric that it is scored by

budgets:
  smoke:
    all: {steps: 20, batch_size: 4, training_tasks: 16, test_tasks: 2, width: 16}
  standard:
    all: {steps: 2500}
  paper:
    all: {steps: 50000, points: 200, training_tasks: 16384, width: 400, depth: 6}

same_settings_as:
  maml_learn2learn: maml

tuning:
  metric: mse
  best: lowest
  where: {context: 50}
  share_of_steps: 0.4
  methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
  grids:
    all: {lr: [0.0005, 0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03]}
    maml: {lr: [0.003, 0.01], inner_lr: [0.1, 0.3], inner_steps: [1, 2]}
    cavia: {lr: [0.003, 0.01], inner_lr: [1.0, 10.0], inner_steps: [1, 2]}
