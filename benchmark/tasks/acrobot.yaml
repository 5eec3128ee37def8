# Later wins: the defaults in the code, `common`, the budget, then the values that `tune` chose.
# Settings under `all` go to the task, and to every method that has them.
common:
  blind: {loss: squared_error} # the control is trained on the very metric that it is scored by

budgets:
  smoke:
    all: {steps: 20, batch_size: 4, training_tasks: 16, test_tasks: 2, width: 16}
  standard:
    # With the authors' encoder of 3 × 32, a short run often ends before it has used its context.
    all: {steps: 2500, encoder_width: 128, encoder_depth: 1}
  paper:
    all: {steps: 50000, points: 200, training_tasks: 8192, width: 400, depth: 6}

readings:
  as written:
    says: MoE-NP follows its paper's equations, and neural processes have a Gaussian likelihood.

same_settings_as:
  maml_learn2learn: maml

tuning:
  metric: mse
  best: lowest
  where: {context: 50}
  # Neural processes begin to use their context late in a run. Trials that end sooner can favour
  # rates at which they never do.
  share_of_steps: 1.0
  methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
  trials:
    all: [{lr: 0.002}, {lr: 0.003}, {lr: 0.005}, {lr: 0.01}]
    # Each pair of values of any two settings meets once.
    maml:
      - {lr: 0.005, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.005, inner_lr: 0.3, inner_steps: 1}
      - {lr: 0.01, inner_lr: 0.1, inner_steps: 1}
      - {lr: 0.01, inner_lr: 0.3, inner_steps: 2}
    cavia:
      - {lr: 0.005, inner_lr: 1.0, inner_steps: 1}
      - {lr: 0.005, inner_lr: 3.0, inner_steps: 2}
      - {lr: 0.01, inner_lr: 3.0, inner_steps: 1}
      - {lr: 0.01, inner_lr: 1.0, inner_steps: 2}

departures:
  - The masses are from an earlier study by the authors, and the steps and batches are ours.
  - The standard budget has a network of 3 × 128 and 2,500 steps.
  - MoE-NP follows the paper's equations where its released code differs from them.
