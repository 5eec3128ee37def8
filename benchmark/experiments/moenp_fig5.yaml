title: "MoE-NP, Figure 5: completed CIFAR-10 images, and the expert of each pixel"
caption: >-
  Mean squared error over all pixels of the test images, given the numbers of random pixels that the
  figure shows. The runs as written are those of Figure 4, whose standard budget uses only
  CIFAR-10's first 4,000 training images. For density is the same method, tuned by log-likelihood.
  One gate is the default of the authors' scripts, which their Figure 4 does not plot.
  Experts in use is 1 if one takes every pixel, and 2 if both take equal shares.
group: moenp

task: cifar10
methods: [moe_np]
readings: [as written, for density, as released, one gate]
seeds: 3
where: {order: random}
by: [context]

columns:
  - {metric: mse, heading: 10 pixels, decimals: 4, where: {context: 10}}
  - {metric: mse, heading: 500 pixels, decimals: 4, where: {context: 500}}
  - {metric: mse, heading: "1,000 pixels", decimals: 4, where: {context: 1000}}
  - {metric: log_likelihood, heading: "Log-likelihood, 500 pixels", decimals: 2, where: {context: 500}}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
figure: completions

caveats:
  - The reading for density was added after tuning by the error had left one expert in use.
