title: "MoE-NP: CIFAR-10 with more training"
caption: >-
  Not in the paper. Mean squared error over all pixels, given some random pixels or the first in
  reading order, after 1, 3 and 10 times the budget's steps. The methods have the choices of MoE-NP's
  released code, and the rates that were tuned for the shortest training. The paper's values are from
  the plotting script of Wang and van Hoof (2022), for larger networks and the whole data set.
group: moenp
on_request: true

extends: moenp_fig4
methods: [cnp, np, cavia, moe_np]
readings: [as released]
seeds: 1 # Figure 4's seeds differ by under 0.002, and MoE-NP's error differs from the paper's by 0.01
times_the_steps: [1, 3, 10]

columns:
  - {metric: mse, heading: "MSE, 10 random", decimals: 4, where: {order: random, context: 10}}
  - {metric: mse, heading: "MSE, 100 random", decimals: 4, where: {order: random, context: 100}}
  - {metric: mse, heading: "MSE, 500 random", decimals: 4, where: {order: random, context: 500}}
  - {metric: mse, heading: "MSE, 500 ordered", decimals: 4, where: {order: ordered, context: 500}}
figure: scale
panels: []

caveats:
  - Only the steps grow. The networks and the 3,000 training images stay as they are.
  - With one seed it shows a trend, and judges no claim.
