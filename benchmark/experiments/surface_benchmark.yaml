title: "The surface benchmark"
caption: >-
  Log-likelihood per target point, after training on noisy GP draws over [−2, 2]². Shifted moves every
  point to [2, 6]², and extrapolation only the targets. The joint log-likelihood, the CRPS and the
  coverage are in range. The joint one is on the first 256 tasks: native for ConvGNP, and autoregressive
  for the others. All networks have the same batches, updates, floor on σ and tuning trials.
  The oracle is the GP that the surfaces are drawn from, and the GP inside ATNP has its kernel.
aliases: [benchmarks]

extends: sawtooth_benchmark
task: gp_surfaces
methods: [cnp, anp, moe_np, atnp, convcnp, convgnp, tnp, lbanp, te_tnp, gp, oracle]
paper: []

caveats:
  - >-
    ATNP contains a GP with the kernel that these surfaces are drawn from, and learns its length scale,
    variance and noise. So it can match the oracle without its network.
  - >-
    A Gaussian that ignores the context scores −1.443. A method near that value has hardly begun to use
    it in a run this short, which says little about a run of the source's length.
  - >-
    The tasks of the joint score happen to have smaller contexts than the rest. Compare it between
    methods, and not with the score in range.
  - >-
    ConvGNP's covariance is a linear function of its U-Net's channels. The standard budget's 16, where
    the source has 64, keep its rank at 20 or less, which limits what its joint score can gain.
