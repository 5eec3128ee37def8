# The settings of the ATNP experiments. gp_benchmark.yaml changes them to its own protocol.
# The networks are those of DeepMind's notebooks, which the ATNP paper follows.
common:
  all: {depth: 2, encoder_width: 128, encoder_depth: 3, latent_size: 128, min_sd: 0.1}
  np: {second_encoder: true, pooled_depth: 1, bounded_latent_sd: true}
  anp: {pooled_depth: 1, bounded_latent_sd: true}
  moe_np: {experts: 2}
  convcnp: {min_sd: 0.01}
  # The ATNP paper, section 5.1, gives the data, this rate, and an outer rate of 0.001.
  maml: &few_shot
    training_tasks: 10000
    points: 110
    training_context: [10, 10]
    fewest_targets: 100
    inner_lr: 0.01
    inner_steps: 5
    width: 40
  reptile: {<<: *few_shot, width: 64}

unless_own: [min_sd] # TNP has no floor, so a new method may bring its own too

budgets:
  smoke:
    all:
      steps: 20
      batch_size: 4
      test_tasks: 4
      scores_per_decade: 1
      width: 16
      encoder_width: 16
      latent_size: 16
      channels: 4
      pair_width: 8
      layers: 1
    maml: {training_tasks: 16}
    reptile: {training_tasks: 16}
  standard:
    all: {lr: 0.001, steps: 3000, scores_per_decade: 5, channels: 32}
  paper:
    all: {lr: 0.0001, steps: 100000, scores_per_decade: 10, test_tasks: 1024}
    maml: {lr: 0.001}
    reptile: {lr: 0.001}

readings:
  trained GP:
    says: ATNP's GP is trained with its network.
  fixed GP:
    says: ATNP's GP keeps its length scale, scale and noise at 1, as GPflow's GPs start.
    settings:
      atnp: {train_gp: false, length_scale: 1, noise_sd: 1}

same_settings_as:
  atnp_targets: atnp
  maml_learn2learn: maml

departures:
  - The ATNP paper's experiments have the curves and networks of the CNP and ANP notebooks, and at the standard budget far fewer than their 100,000 steps.
  - The network and bias of ATNP's gate, and its GP's starting values, are ours.
  - Nothing is tuned.
