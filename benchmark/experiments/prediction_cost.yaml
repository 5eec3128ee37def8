title: "The cost of a prediction, by the size of the context"
caption: >-
  Time and peak memory to predict 100 points of one curve, on one CPU thread, for the leaderboard's
  models after a single update. Small contexts are predicted up to 16 curves at a time. Memory is what
  PyTorch allocates, the weights aside. A method stops where its next size could take a minute or 600 MB.
  FLOPs are those of matrix products, convolutions and attention, for a batch of 16 curves.
aliases: [benchmarks]

extends: leaderboard
task: timed_curves
methods: [cnp, np, anp, bnp, moe_np, atnp, convcnp, convgnp, tnp, tnp_a, tnp_nd, lbanp, te_tnp, gp]
method_seeds: null
deterministic: []
ships_weights: false
timed: true
on_cpu: true
budgets:
  smoke:
    all: &untrained {steps: 1, test_tasks: 2, jointly_scored: 0, searches: 0}
  standard:
    all: *untrained
  paper:
    all: *untrained
by: [context]
paper: []
departures: []

columns:
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
  - {metric: update_flops, heading: MFLOP an update, scale: 1e-6, decimals: 0, spread: false}
  - {metric: prediction_ms, heading: ms at 30, decimals: 2, where: {context: 30}}
  - {metric: prediction_ms, heading: "ms at 1,000", decimals: 1, where: {context: 1000}}
  - {metric: prediction_ms, heading: "ms at 10,000", decimals: 0, where: {context: 10000}}
  - {metric: prediction_mb, heading: "MB at 1,000", decimals: 1, spread: false, where: {context: 1000}}
  - {metric: prediction_mb, heading: "MB at 10,000", decimals: 0, spread: false, where: {context: 10000}}
figure: lines
panels:
  - &costs {heading: Milliseconds a curve, lines: {prediction_ms: ""}, against: context, scale: log, log_x: true}
  - {<<: *costs, heading: Megabytes a curve, lines: {prediction_mb: ""}}

caveats:
  - ATNP is measured with its GP, which it drops if its gate converges.
