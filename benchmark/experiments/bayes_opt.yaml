title: "Bayesian optimisation in 1-D, with the leaderboard's models"
caption: >-
  Simple regret: the lowest value found, less the lowest on a grid of 1,000 points. Each kernel has 100
  curves. A search starts at a random point and goes to that of greatest expected improvement, for 50
  steps. Models were trained on RBF curves alone, and the GP integrates over its hyperparameters. The
  figure cuts off the regrets above 0.4 of the first steps.

extends: leaderboard
ships_weights: false
methods: [cnp, np, anp, bnp, moe_np, atnp, convcnp, tnp, tnp_a, tnp_nd, gp, random_search]
by: [kernel, trial]
paper: []

columns:
  - {metric: last_regret, heading: RBF, decimals: 4, best: lowest, where: {kernel: rbf}}
  - {metric: last_regret, heading: Matérn, decimals: 4, where: {kernel: matern}}
  - {metric: last_regret, heading: Periodic, decimals: 4, where: {kernel: periodic}}
figure: lines
panels:
  - {<<: &regret {heading: Regret, lines: {regret: ""}, against: trial, limits: [0, 0.4]}, title: RBF, where: {kernel: rbf}}
  - {<<: *regret, title: Matérn, where: {kernel: matern}}
  - {<<: *regret, title: Periodic, where: {kernel: periodic}}

departures:
  - Nguyen and Grover (2022) take 100 steps, and may try a point again. Here each step goes to a new point.
  - Their curves have noise of sd 0.02, and ours 0.001.
  - Their latent models take 200 draws, and ours 50.

caveats:
  - All seeds search the same 100 curves, so their spread leaves out the luck of that draw.
  - ATNP's trained GP memorises the context in a run this long, and tells little about untried points.
