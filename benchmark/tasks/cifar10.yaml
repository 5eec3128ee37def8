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

tuning:
  metric: mse
  best: lowest
  share_of_steps: 0.125
  settings: {test_orders: [random], test_contexts: [100]}
  methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
  trials:
    all: [{lr: 0.0005}, {lr: 0.001}, {lr: 0.002}, {lr: 0.004}]
    # Each pair of values of any two settings meets once.
    maml:
      - {lr: 0.001, inner_lr: 0.03, inner_steps: 2}
      - {lr: 0.001, inner_lr: 0.2, inner_steps: 1}
      - {lr: 0.003, inner_lr: 0.03, inner_steps: 1}
      - {lr: 0.003, inner_lr: 0.2, inner_steps: 2}
    cavia:
      - {lr: 0.001, inner_lr: 1.0, inner_steps: 4}
      - {lr: 0.001, inner_lr: 5.0, inner_steps: 2}
      - {lr: 0.003, inner_lr: 1.0, inner_steps: 2}
      - {lr: 0.003, inner_lr: 5.0, inner_steps: 4}
