extends: _images
budgets:
  standard: # the first 4,000 training images, and no others
    all: {training_images: 3000, validation_images: 500, test_images: 500, official_test: false}
  paper: # the official splits, with validation images taken from the training one
    all:
      training_images: 49500
      validation_images: 500
      test_images: 10000
      points: 1024
      training_context: [1, 1023]
      validations: 25
    blind: {steps: 25000} # it has only the mean image to learn

readings:
  as written:
    says: MoE-NP follows its paper's equations, and neural processes have a Gaussian likelihood.
  for density:
    says: As written, but tuned by the log-likelihood of validation pixels, and not by their error.
    tuned_by: {metric: log_likelihood, best: highest}
    trials:
      moe_np:
        - {lr: 0.004, temperature: 10.0, gate_warm_up: 0.3}
        - {lr: 0.002, temperature: 10.0, gate_warm_up: 0.3}
        - {lr: 0.008, temperature: 10.0, gate_warm_up: 0.3}
        - {lr: 0.004, temperature: 3.0, gate_warm_up: 0.3}
        - {lr: 0.004, temperature: 30.0, gate_warm_up: 0.3}
        - {lr: 0.004, temperature: 10.0}
        - {lr: 0.004, temperature: 10.0, gate_warm_up: 0.3, gumbel_noise: true}
        - {lr: 0.002, temperature: 0.1}
  as released:
    says: >-
      As in MoE-NP's released code, neural processes are trained on the squared error, experts are
      deterministic, and gates do not see z and have Gumbel noise.
    settings:
      all: {loss: squared_error}
      moe_np: {stochastic_experts: false, gates_see_z: false, gumbel_noise: true}
    trials:
      moe_np:
        - {lr: 0.002, temperature: 1.0}
        - {lr: 0.0005, temperature: 1.0}
        - {lr: 0.001, temperature: 1.0}
        - {lr: 0.004, temperature: 1.0}
        - {lr: 0.002, temperature: 0.1}
        - {lr: 0.002, temperature: 3.0}
        - {lr: 0.002, temperature: 1.0, gate_warm_up: 0.3}
        - {lr: 0.002, temperature: 0.1, gate_warm_up: 0.3}
  one gate:
    says: >-
      As released, but with the default of the released scripts: one gate, which is drawn towards
      equal weights. Their networks for it have leaky ReLUs, and ours do not.
    settings:
      moe_np:
        {loss: squared_error, stochastic_experts: false, gates_see_z: false, gumbel_noise: true, one_gate: true}
    trials:
      moe_np:
        - {lr: 0.002, temperature: 3.0}
        - {lr: 0.001, temperature: 3.0}
        - {lr: 0.004, temperature: 3.0}
        - {lr: 0.002, temperature: 0.1}
        - {lr: 0.002, temperature: 1.0}
        - {lr: 0.002, temperature: 10.0}
        - {lr: 0.002, temperature: 30.0}
        - {lr: 0.002, temperature: 3.0, gate_warm_up: 0.3}

tuning:
  metric: mse
  best: lowest
  share_of_steps: 0.125
  settings: {test_orders: [random], test_contexts: [100]}
  methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
  trials:
    all:
      - {lr: 0.00025}
      - {lr: 0.0005}
      - {lr: 0.001}
      - {lr: 0.0015}
      - {lr: 0.002}
      - {lr: 0.003}
      - {lr: 0.004}
      - {lr: 0.008}
    blind:
      - {lr: 0.001}
      - {lr: 0.002}
      - {lr: 0.003}
      - {lr: 0.004}
      - {lr: 0.008}
      - {lr: 0.015}
      - {lr: 0.03}
      - {lr: 0.06}
    # A centre and its neighbours. MoE-NP's centre is the paper's equations with no remedy.
    moe_np:
      - {lr: 0.002, temperature: 0.1}
      - {lr: 0.001, temperature: 0.1}
      - {lr: 0.004, temperature: 0.1}
      - {lr: 0.002, temperature: 0.03}
      - {lr: 0.002, temperature: 1.0}
      - {lr: 0.002, temperature: 0.1, gate_warm_up: 0.3}
      - {lr: 0.002, temperature: 0.1, gumbel_noise: true}
      - {lr: 0.002, temperature: 10.0, gate_warm_up: 0.3}
    maml:
      - {lr: 0.002, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.0005, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.001, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.004, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.008, inner_lr: 0.1, inner_steps: 2}
      - {lr: 0.002, inner_lr: 0.03, inner_steps: 2}
      - {lr: 0.002, inner_lr: 0.3, inner_steps: 2}
      - {lr: 0.002, inner_lr: 0.1, inner_steps: 1}
    cavia:
      - {lr: 0.004, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.001, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.002, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.008, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.016, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.004, inner_lr: 0.3, inner_steps: 4}
      - {lr: 0.004, inner_lr: 3.0, inner_steps: 4}
      - {lr: 0.004, inner_lr: 1.0, inner_steps: 2}
