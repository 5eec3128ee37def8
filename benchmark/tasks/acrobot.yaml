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
  as released:
    says: >-
      As in MoE-NP's released code, neural processes are trained on the squared error, experts are
      deterministic, and gates do not see z and have Gumbel noise.
    settings:
      all: {loss: squared_error}
      moe_np: {stochastic_experts: false, gates_see_z: false, gumbel_noise: true}
    trials:
      moe_np:
        - {lr: 0.01, temperature: 1.0}
        - {lr: 0.002, temperature: 1.0}
        - {lr: 0.005, temperature: 1.0}
        - {lr: 0.02, temperature: 1.0}
        - {lr: 0.01, temperature: 0.1}
        - {lr: 0.01, temperature: 3.0}
        - {lr: 0.01, temperature: 1.0, gate_warm_up: 0.3}
        - {lr: 0.01, temperature: 0.1, gate_warm_up: 0.3}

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
    all:
      - {lr: 0.002}
      - {lr: 0.003}
      - {lr: 0.005}
      - {lr: 0.007}
      - {lr: 0.01}
      - {lr: 0.015}
      - {lr: 0.02}
      - {lr: 0.04}
    # A centre and its neighbours. MoE-NP's last is the paper's equations with no remedy.
    moe_np:
      - {lr: 0.01, temperature: 10.0, gate_warm_up: 0.3}
      - {lr: 0.005, temperature: 10.0, gate_warm_up: 0.3}
      - {lr: 0.02, temperature: 10.0, gate_warm_up: 0.3}
      - {lr: 0.01, temperature: 30.0, gate_warm_up: 0.3}
      - {lr: 0.01, temperature: 100.0, gate_warm_up: 0.3}
      - {lr: 0.01, temperature: 10.0, gate_warm_up: 0.3, gumbel_noise: true}
      - {lr: 0.01, temperature: 1.0}
      - {lr: 0.01, temperature: 0.1}
    maml:
      - {lr: 0.005, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.003, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.01, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.02, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.005, inner_lr: 0.01, inner_steps: 2}
      - {lr: 0.005, inner_lr: 0.03, inner_steps: 2}
      - {lr: 0.005, inner_lr: 0.3, inner_steps: 2}
      - {lr: 0.005, inner_lr: 0.1, inner_steps: 1}
    cavia:
      - {lr: 0.01, inner_lr: 1.0, inner_steps: 2}
      - {lr: 0.005, inner_lr: 1.0, inner_steps: 2}
      - {lr: 0.02, inner_lr: 1.0, inner_steps: 2}
      - {lr: 0.04, inner_lr: 1.0, inner_steps: 2}
      - {lr: 0.01, inner_lr: 0.3, inner_steps: 2}
      - {lr: 0.01, inner_lr: 3.0, inner_steps: 2}
      - {lr: 0.01, inner_lr: 10.0, inner_steps: 2}
      - {lr: 0.01, inner_lr: 1.0, inner_steps: 1}

departures:
  - The masses are from an earlier study by the authors, and the steps and batches are ours.
  - The standard budget has a network of 3 × 128 and 2,500 steps.
