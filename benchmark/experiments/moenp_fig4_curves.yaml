title: "MoE-NP, Figure 4 as released: the course of training"
caption: >-
  Mean squared error over all pixels of the 500 validation images, given some random pixels. At the
  paper budget these are the runs of Figure 4 as released. Experts in use is 1 if one takes every pixel,
  and 2 if both take equal shares. The paper's values are on the test images, after all its training.
group: moenp
on_request: true
ships_weights: true

extends: moenp_fig4_released
methods: [cnp, moe_np, np]
readings: [as released]
common:
  all: {validations: 25}
by: [order, context, step]

columns:
  - {metric: validation_mse, heading: 10 pixels, decimals: 4, where: {order: random, context: 10}}
  - {metric: validation_mse, heading: 100 pixels, decimals: 4, where: {order: random, context: 100}}
  - {metric: validation_mse, heading: 500 pixels, decimals: 4, where: {order: random, context: 500}}
  - {metric: validation_experts_in_use, heading: Experts in use, decimals: 2}
panels:
  - &errors {heading: Validation MSE, title: 10 pixels, where: {context: 10}, lines: {validation_mse: ""}, log_x: false}
  - {<<: *errors, title: 100 pixels, where: {context: 100}}
  - {<<: *errors, title: 500 pixels, where: {context: 500}}
  - {heading: Experts in use, lines: {validation_experts_in_use: ""}, limits: [0.9, 2.1], log_x: false}

# The paper's numbers, not ours, as in moenp_fig4.yaml.
paper:
  - {method: cnp, metric: validation_mse, where: &sizes {order: random, context: [10, 100, 500]}, mean: [0.0381, 0.0194, 0.0145]}
  - {method: np, metric: validation_mse, where: *sizes, mean: [0.0464, 0.0255, 0.0231]}
  - {method: moe_np, metric: validation_mse, where: *sizes, mean: [0.0377, 0.0175, 0.0117]}
