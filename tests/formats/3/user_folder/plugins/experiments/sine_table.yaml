title: Sine waves
caption: Mean squared error at 20 points, given 10 others.
task: sines
methods: [ridge, blind]
seeds: 2
common:
  all: {steps: 30, width: 8}
columns:
  - {metric: mse, heading: MSE, best: lowest}
claims:
  - says: Ridge uses its context.
    section: ours
    of: {method: ridge, metric: mse}
    below: {method: blind}
