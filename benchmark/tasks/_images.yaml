# What the three image tasks share. Each task's own file adds its numbers of images.
common:
  all: {encoder_width: 128, encoder_depth: 3, latent_size: 128, min_sd: 0.1}
  blind: {loss: squared_error}
  moe_np: {experts: 2}
  # As on the curves, the GP's length scale starts at a tenth of the inputs' range.
  atnp: {expert: anp, length_scale: 0.1, inducing_range: [0, 1]}

budgets:
  smoke:
    all:
      generated: true
      steps: 20
      batch_size: 4
      points: 32
      training_context: [1, 16]
      training_images: 16
      validation_images: 2
      test_images: 2
      example_images: 1
      width: 16
      encoder_width: 16
      latent_size: 16
      layers: 1
  standard:
    all:
      steps: 8000
      batch_size: 16
      points: 128
      training_context: [1, 120]
      latent_size: 32
      test_samples: 2
      # Without these, a neural process spends a short run learning little but the mean colour.
      centred: true
      init_gain: 2.45
  paper:
    all: {lr: 0.0005, steps: 750000, batch_size: 4, depth: 6, encoder_depth: 4}

same_settings_as:
  atnp_targets: atnp
  maml_learn2learn: maml

departures:
  - The standard budget trains on 128 or 256 pixels of each image. A run of the usual length has only thousands of steps.
  - Unless the caption says otherwise, neural processes are trained on a Gaussian likelihood with σ ≥ 0.1.
