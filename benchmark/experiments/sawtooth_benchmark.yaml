title: "The sawtooth benchmark"
caption: >-
  Log-likelihood per target point, after training on sawtooth waves over [−2, 2]. Shifted moves every
  point to [2, 6], and extrapolation only the targets. The joint log-likelihood, the CRPS and the
  coverage are in range. The joint one is on the first 256 tasks: native for ConvGNP, and autoregressive
  for the others. All networks have the same batches, updates, floor on σ and tuning trials.
on_request: true
aliases: [benchmarks]

task: sawtooth
methods: [cnp, anp, moe_np, atnp, convcnp, convgnp, tnp, lbanp, te_tnp, gp]
seeds: 3
deterministic: [gp, oracle]
by: [test]

columns:
  - {metric: log_likelihood, heading: In range, best: highest, where: &usual {test: in range}}
  - {metric: log_likelihood, heading: Shifted, where: {test: shifted}}
  - {metric: log_likelihood, heading: Extrapolation, where: {test: extrapolation}}
  - {metric: joint_log_likelihood, heading: Joint, where: *usual}
  - {metric: crps, heading: CRPS, where: *usual}
  - {metric: coverage_90, heading: 90% coverage, decimals: 2, spread: false, where: *usual}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
figure: calibration

caveats:
  - >-
    A Gaussian that ignores the context scores −0.176. A method at that value has not begun to use it
    in a run this short, which says little about a run of the source's length.

# Not ours: from the tables.ipynb of wesselb/neuralprocesses, at the steps of our paper budget.
paper:
  - {method: convcnp, metric: log_likelihood, mean: 2.40, where: *usual}
  - {method: convgnp, metric: joint_log_likelihood, mean: 2.87, where: *usual}
