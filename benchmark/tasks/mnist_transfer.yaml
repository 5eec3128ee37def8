extends: _benchmarks
common:
  all: {extent: 1, points_per_unit: 15, levels: 3}
  atnp: {length_scale: 0.2}

budgets:
  smoke:
    all: {generated: true, points: 16, training_images: 16, validation_images: 2, test_images: 2}
  standard:
    all: {steps: 6000, channels: 16, test_images: 4096}
  paper:
    all: {steps: 119000, batch_size: 100}

tuning:
  where: {test: mnist}

departures:
  - The source has EMNIST's digits and letters where this has MNIST and Fashion-MNIST.
  - All methods have one floor on σ. The source gives its CNP 0.1, and its TNP 0.05.
  - At the standard budget TE-TNP has 4 heads, tokens of 64 and a pair network of width 16. Its own sizes cost nine times what TNP does.
  - The joint score is of the first 50 targets.
