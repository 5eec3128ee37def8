title: "MoE-NP: CIFAR-10 with more training"
caption: >-
  Not in the paper. Mean squared error over all pixels, given some random pixels or the first in
  reading order, after 1, 3 and 10 times the budget's steps. The methods have the choices of MoE-NP's
  released code, and the rates that were tuned for Figure 4. At its rate, CAVIA's longer runs are
  unstable. The paper's values are from the plotting script of Wang and van Hoof (2022), for larger
  networks and the whole data set.
group: moenp
on_request: true

extends: moenp_fig4
methods: [cnp, np, cavia, moe_np]
readings: [as released]
seeds: 1 # in Figure 4 the neural processes' sd is 0.0004 at most, and MoE-NP is 0.01 from the paper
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
  - >-
    In the shipped runs, CAVIA's training loss jumps early. It recovers in part at 3 times the steps,
    and not at 10. No lower rate was tried, so those points do not show what CAVIA can do.
  - With one seed it shows a trend, and judges no claim.
