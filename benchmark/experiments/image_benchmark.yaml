title: "The image benchmark"
caption: >-
  Log-likelihood per target pixel, from 3 to 196 others, after training on MNIST. No model has seen
  Fashion-MNIST. The joint log-likelihood, the CRPS and the coverage are on MNIST. The joint one is on
  the first 256 tasks: native for ConvGNP, and autoregressive for the others. All networks have the same
  batches, updates, floor on σ and tuning trials. That floor, of 0.01, caps a score at 3.69.
aliases: [benchmarks]

extends: sawtooth_benchmark
task: mnist_transfer
methods: [cnp, anp, moe_np, atnp, convcnp, convgnp, tnp, lbanp, te_tnp]
paper: []

columns:
  - {metric: log_likelihood, heading: MNIST, best: highest, where: &usual {test: mnist}}
  - {metric: log_likelihood, heading: Fashion-MNIST, where: {test: fashion_mnist}}
  - {metric: joint_log_likelihood, heading: Joint, where: *usual}
  - {metric: crps, heading: CRPS, where: *usual}
  - {metric: coverage_90, heading: 90% coverage, decimals: 2, spread: false, where: *usual}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}

caveats:
  - >-
    A Gaussian at each pixel, with the mean and the σ of the training images, ignores the context and
    scores 1.11 on MNIST, with a CRPS of 0.102. A method near those values has hardly begun to use the
    context in a run this short, which says little about a run of the source's length.
  - >-
    Four pixels in five of MNIST are exactly black, and the log-likelihood mostly rewards certainty about
    them. In two seeds of three, MoE-NP gives them an expert at the floor on σ and keeps a wide one for
    the rest, which a single Gaussian cannot do. Its mean is then no better than with one expert.
  - >-
    On Fashion-MNIST, a minority of pixels that a model gets wrong with a small σ decides its score.
  - >-
    ConvGNP's covariance is a linear function of its U-Net's channels. The standard budget's 16 keep its
    rank low, which limits what its joint score can gain.
