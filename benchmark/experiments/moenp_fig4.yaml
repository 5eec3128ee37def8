title: "MoE-NP, Figure 4: completing CIFAR-10 images"
caption: >-
  Mean squared error over all pixels, given some random pixels or the first in reading order. The
  standard budget uses only CIFAR-10's first 4,000 training images: 3,000 to train, 500 to validate
  and 500 to test. MoE-NP has two experts, and Blind never sees a context. The paper's values are
  those in the plotting script of Wang and van Hoof (2022), for the whole data set.
group: moenp

task: cifar10
methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
readings: [as written]
seeds: 6 # what the main claim needs, at the spread of 3 earlier seeds
by: [order, context]

columns:
  - {metric: mse, heading: 10 random, decimals: 4, where: {order: random, context: 10}}
  - {metric: mse, heading: 100 random, decimals: 4, where: {order: random, context: 100}}
  - {metric: mse, heading: 500 random, decimals: 4, where: {order: random, context: 500}, best: lowest}
  - {metric: mse, heading: 500 ordered, decimals: 4, where: {order: ordered, context: 500}}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
figure: lines
panels:
  - &errors {heading: "MSE, random pixels", where: {order: random}, lines: {mse: ""}, against: context, scale: log}
  - {<<: *errors, heading: "MSE, ordered pixels", where: {order: ordered}}

# The paper's numbers, not ours: Wang and van Hoof, NeurIPS 2022, Figure 4, from the plotting script
# in codeanonymous233/ICMoENP at 8e64d43.
paper:
  - method: cnp
    metric: mse
    where: &random {order: random, context: [10, 100, 200, 500, 800, 1000]}
    mean: [0.0381, 0.0194, 0.0166, 0.0145, 0.0140, 0.0138]
  - {method: np, metric: mse, where: *random, mean: [0.0464, 0.0255, 0.0240, 0.0231, 0.0229, 0.0228]}
  - {method: fcrl, metric: mse, where: *random, mean: [0.0618, 0.055, 0.0618, 0.0318, 0.0618, 0.0220]}
  - {method: maml, metric: mse, where: *random, mean: [0.0598, 0.0576, 0.0623, 0.0592, 0.0592, 0.0587]}
  - {method: cavia, metric: mse, where: *random, mean: [0.0282, 0.0281, 0.0281, 0.0282, 0.0281, 0.0272]}
  - {method: moe_np, metric: mse, where: *random, mean: [0.0377, 0.0175, 0.0142, 0.0117, 0.0110, 0.0107]}
  - method: cnp
    metric: mse
    where: &ordered {order: ordered, context: [10, 100, 200, 500, 800, 1000]}
    mean: [0.0529, 0.0546, 0.0523, 0.0515, 0.0395, 0.0154]
  - {method: np, metric: mse, where: *ordered, mean: [0.1087, 0.0860, 0.0676, 0.0427, 0.0297, 0.0230]}
  - {method: fcrl, metric: mse, where: *ordered, mean: [0.0616, 0.0598, 0.0583, 0.0567, 0.0579, 0.0402]}
  - {method: maml, metric: mse, where: *ordered, mean: [0.0578, 0.056, 0.0534, 0.0513, 0.0513, 0.0501]}
  - {method: cavia, metric: mse, where: *ordered, mean: [0.0282, 0.0297, 0.0316, 0.0349, 0.0505, 0.0512]}
  - {method: moe_np, metric: mse, where: *ordered, mean: [0.0534, 0.0482, 0.0458, 0.0338, 0.0212, 0.0110]}

caveats:
  - Training contexts are random, so ordered pixels are unfamiliar to every method.
  - >-
    In the authors' plotting script, CAVIA's error is the same at 10 ordered pixels as at 500 random
    ones, and FCRL's repeats one value at three sizes.

claims:
  - says: From 100 or more random pixels, MoE-NP completes images best.
    section: "5.3"
    headline: true
    of: {method: moe_np, metric: mse, order: random, context: [100, 200, 500, 800, 1000]}
    below: &others {method: [cnp, np, fcrl, maml, cavia]}
    needs: &context_helps [{says: a method that gains from its context, below: {method: blind}}]
  - says: From 500 or more ordered pixels, MoE-NP completes images best.
    section: "5.3"
    of: {method: moe_np, metric: mse, order: ordered, context: [500, 800, 1000]}
    below: *others
    needs: *context_helps
  - says: From 10 random pixels, CAVIA completes images best.
    section: "5.3"
    of: {method: cavia, metric: mse, order: random, context: 10}
    below: &rivals {method: [cnp, np, fcrl, maml, moe_np]}
    needs: *context_helps
  - says: From fewer than 500 ordered pixels, CAVIA completes images best.
    section: "5.3"
    of: {method: cavia, metric: mse, order: ordered, context: [10, 100, 200]}
    below: *rivals
    needs: *context_helps
  - says: More pixels lower MoE-NP's error, whether they are random or ordered.
    section: "5.3"
    of: {method: moe_np, metric: mse, order: [random, ordered], context: 1000}
    below: {context: [10, 100]}
  - says: NP underfits images, beside CNP and MoE-NP.
    section: "5.3"
    of: {method: np, metric: mse, order: random, context: 500}
    above: {method: [cnp, moe_np]}
    needs: *context_helps
