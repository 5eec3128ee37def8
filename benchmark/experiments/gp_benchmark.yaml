title: "The GP benchmark of Lee et al. (2020) and Nguyen and Grover (2022)"
caption: >-
  Log-likelihood per target point, the context left out, after training on RBF curves. Each kernel
  is tested on 3,000 batches of 16 curves. A floor of 0.1 on σ is far above the noise of 0.02, and
  caps a model's score well below the oracle's, so compare models with their floors in mind. ATNP's
  floor binds its CNP expert alone, not its GP. The oracle is the GP that each curve was drawn from.
group: atnp

task: gp_curves
methods: [cnp, np, anp, moe_np, atnp, convcnp, tnp, oracle]
seeds: 3
common:
  all:
    lr: 0.0005
    points: 49
    training_context: [3, 46]
    fewest_targets: 3
    training_tasks: null
    tests: by_kernel
    test_tasks: 48000
    test_samples: 50
    importance_samples: 4
    scores_per_decade: 0
    pooled_depth: 1
    second_encoder: true
  anp: {self_attention: true, encoder_depth: 2}
  moe_np: {test_samples: 25} # of two experts, which makes 50 densities
unlabelled: [self_attention, encoder_depth, test_samples] # the protocol's own choices
budgets:
  smoke:
    all: {test_tasks: 32}
  standard:
    all: {steps: 10000}
by: [kernel]

columns:
  - {metric: log_likelihood, heading: RBF, best: highest, where: {kernel: rbf}}
  - {metric: log_likelihood, heading: Matérn, where: {kernel: matern}}
  - {metric: log_likelihood, heading: Periodic, where: {kernel: periodic}}
  - {metric: min_sd, heading: σ floor, decimals: 2, spread: false}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}

departures:
  - With a floor, σ is 0.1 + softplus. In the code of Nguyen and Grover it is 0.1 + 0.9 softplus.
  - ANP's attention is followed by one linear layer and one norm. Theirs has a ReLU and two norms.
  - ANP scales attention by the root of a head's size, 16. Theirs uses that of the whole width, 128.
  - TNP-ND, where it has a row, trains on the joint log-density per target. Theirs trains on the sum.
  - ConvCNP's U-Net halves its grid by strided convolutions. That of neuralprocesses average-pools.

caveats:
  - >-
    The standard budget has a tenth of the protocol's steps, so do not set its scores beside
    published ones.
