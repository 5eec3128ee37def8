# One choice for every table, whose values are standardised. Early stopping does the rest.
common:
  all: {depth: 2, encoder_width: 128, encoder_depth: 2, latent_size: 64, min_sd: 0.01, layers: 3}
  moe_np: {experts: 2}

budgets:
  smoke:
    all: {steps: 20, batch_size: 4, width: 16, encoder_width: 16, latent_size: 16, channels: 4, layers: 1}
  standard:
    all: {steps: 2000, channels: 32}
  paper:
    all: {steps: 20000, layers: 6, lr: 0.0005}
