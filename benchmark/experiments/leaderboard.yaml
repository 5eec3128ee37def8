title: "The leaderboard: the GP benchmark at its full 100,000 steps"
caption: >-
  Scores per target point, the context left out, after training on RBF curves. Each kernel is tested
  on 3,000 batches of 16 curves. Its column is the marginal log-likelihood. The joint one is on the
  first 300 batches of RBF curves: native for TNP-A and TNP-ND, and autoregressive for the
  others. The CRPS and coverage are on RBF curves. A floor of 0.1 on σ caps a marginal score near 0.97.
  The GP integrates over its hyperparameters, under a broad prior. Bayes GP knows their ranges in
  training, so on RBF curves no learner can beat it. The oracle knows each curve's own values. The
  paper's values are second-hand, from a reader's notes on Table 1 of Nguyen and Grover (2022).
on_request: true
aliases: [benchmarks]
ships_weights: true

extends: gp_benchmark
methods: [cnp, np, anp, bnp, moe_np, atnp, convcnp, tnp, tnp_a, tnp_nd, gp, bayes_gp, oracle]
method_seeds: {anp: 2, bnp: 2, tnp_a: 2, tnp_nd: 2} # their first seeds took over an hour
deterministic: [gp, bayes_gp]
tuning:
  name: leaderboard
  metric: log_likelihood
  best: highest
  where: {kernel: rbf}
  share_of_steps: 0.1
  settings: {test_tasks: 4800, jointly_scored: 0, searches: 0}
  trials:
    all: [{lr: 0.0002}, {lr: 0.0005}, {lr: 0.001}, {lr: 0.002}]
common:
  all: {jointly_scored: 4800, searches: 100, search_steps: 50} # the searches are for bayes_opt
budgets:
  smoke:
    all: {jointly_scored: 4, searches: 2, search_steps: 3}
  standard:
    all: {steps: 100000}

columns:
  - {metric: log_likelihood, heading: RBF, best: highest, where: &rbf {kernel: rbf}}
  - {metric: log_likelihood, heading: Below Bayes GP, behind: bayes_gp, spread: false, where: *rbf}
  - {metric: log_likelihood, heading: Matérn, where: {kernel: matern}}
  - {metric: log_likelihood, heading: Periodic, where: {kernel: periodic}}
  - {metric: joint_log_likelihood, heading: Joint, where: *rbf}
  - {metric: crps, heading: CRPS, where: *rbf}
  - {metric: coverage_90, heading: 90% coverage, decimals: 2, spread: false, where: *rbf}
  - {metric: min_sd, heading: σ floor, decimals: 2, spread: false}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
  - {metric: training_seconds, heading: Training seconds, decimals: 0, spread: false}
  - {metric: seconds_per_prediction, heading: ms a curve, scale: 1000, decimals: 2, spread: false}
figure: calibration

caveats:
  - >-
    ATNP's objective also scores the context points. In a run this long its trained GP learns to
    memorise them, and tells little about other points. ATNP scores higher at a tenth of the steps.
  - >-
    TNP-ND is trained for joint densities. Its marginal scores take each target as a set of one,
    which it never meets in training.

# Not ours, and second-hand: a reader's notes on Table 1 of Nguyen and Grover, ICML 2022.
paper:
  - {method: tnp, metric: log_likelihood, mean: 1.39, where: *rbf}
  - {method: tnp_nd, metric: joint_log_likelihood, mean: 1.46, where: *rbf}
  - {method: tnp_a, metric: joint_log_likelihood, mean: 1.63, where: *rbf}
