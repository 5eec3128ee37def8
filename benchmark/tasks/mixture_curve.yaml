common:
  all: {min_sd: 0.001} # well below the cosine's noise of 0.01
  moe_np: {experts: 2}
  convcnp: {extent: 9.5, points_per_unit: 16}

budgets:
  smoke:
    all: {steps: 20, batch_size: 4, test_tasks: 4, width: 16}
  standard:
    all: {steps: 2000}
  paper:
    all: {steps: 50000}

readings:
  piecewise:
    says: Each curve has its own intervals of x.
  overlapping:
    says: Both curves span all x, and a point lies on either with equal chance.
    settings: {all: {reading: overlapping}}
    trials:
      moe_np:
        - {lr: 0.001, temperature: 1.0, gate_warm_up: 0.3}
        - {lr: 0.0003, temperature: 1.0, gate_warm_up: 0.3}
        - {lr: 0.003, temperature: 1.0, gate_warm_up: 0.3}
        - {lr: 0.001, temperature: 0.1, gate_warm_up: 0.3}
        - {lr: 0.001, temperature: 3.0, gate_warm_up: 0.3}
        - {lr: 0.001, temperature: 1.0}
        - {lr: 0.001, temperature: 1.0, gate_warm_up: 0.3, gumbel_noise: true}
        - {lr: 0.003, temperature: 0.1}

same_settings_as:
  maml_learn2learn: maml

tuning:
  metric: log_likelihood
  best: highest
  share_of_steps: 0.4
  methods: [cnp, np, fcrl, moe_np]
  trials:
    all:
      - {lr: 0.0005}
      - {lr: 0.001}
      - {lr: 0.002}
      - {lr: 0.003}
      - {lr: 0.005}
      - {lr: 0.01}
      - {lr: 0.02}
      - {lr: 0.03}
    # A centre, its neighbours, and the paper's equations with no remedy.
    moe_np:
      - {lr: 0.003, temperature: 0.1, gate_warm_up: 0.3}
      - {lr: 0.001, temperature: 0.1, gate_warm_up: 0.3}
      - {lr: 0.01, temperature: 0.1, gate_warm_up: 0.3}
      - {lr: 0.003, temperature: 0.03, gate_warm_up: 0.3}
      - {lr: 0.003, temperature: 1.0, gate_warm_up: 0.3}
      - {lr: 0.003, temperature: 1.0}
      - {lr: 0.003, temperature: 0.1, gate_warm_up: 0.3, gumbel_noise: true}
      - {lr: 0.003, temperature: 0.1}

departures:
  - The networks, the 2,000 steps of the standard budget and the floor on σ are ours.
