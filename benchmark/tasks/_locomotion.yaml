# What the cheetah and the humanoid share. With the defaults in the code, `common` and `paper` hold
# the settings of MoE-NP's released code, but for the context's size.
common:
  all: {temperature: 0.05}
  fcrl: {temperature: 0.1}
  cavia: {latent_size: 50, inner_lr: 10}

budgets:
  standard:
    all:
      width: 64
      encoder_width: 64
      encoder_depth: 2
      lr: 0.001
      value_unit: 50
      variance_unit: 30
      target_rate: 0.02
      transitions_per_task: 64
      tasks_per_update: 8
      context_size: 64
      capacity: 30000
