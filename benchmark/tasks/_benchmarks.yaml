# The equal terms of the sawtooth, surface and image benchmarks.
common:
  all:
    lr: 0.0005
    min_sd: 0.01
    loss_on_context: false
    jointly_scored: 256
    depth: 3
    encoder_width: 128
    encoder_depth: 3
    latent_size: 128
    pooled_depth: 1
    test_samples: 16
  anp: {self_attention: true, encoder_depth: 2}
  moe_np: {experts: 2, test_samples: 8}

budgets:
  smoke:
    all:
      steps: 20
      batch_size: 4
      jointly_scored: 2
      width: 16
      encoder_width: 16
      latent_size: 16
      token_size: 16
      pair_width: 8
      channels: 4
      layers: 1
  standard:
    te_tnp: {token_size: 64, heads: 4, pair_width: 16}

same_settings_as:
  atnp_targets: atnp

tuning:
  metric: log_likelihood
  best: highest
  share_of_steps: 0.15
  settings: {jointly_scored: 0}
  methods: [cnp, anp, moe_np, atnp, convcnp, convgnp, tnp, lbanp, te_tnp]
  trials:
    all: [{lr: 0.0003}, {lr: 0.001}, {lr: 0.003}]
