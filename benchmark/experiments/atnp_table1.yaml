title: "ATNP, Table 1: time per training step"
caption: >-
  The time to draw a batch and update on it, on one thread, with no other job running. ATNP has a
  CNP expert. A converged ATNP no longer computes its GP; here its bias puts it in that state from
  the start. The paper's times are from other hardware and TensorFlow, so compare the ratios. Its ±
  is what it calls a variance.
group: atnp

task: gp_curves
methods: [atnp, anp, cnp]
seeds: 5
timed: true
variants:
  before convergence: {bias_gap: 5}
  converged: {bias_gap: -10}
common:
  all: {steps: 300, scores_per_decade: 0, test_tasks: 4}
budgets:
  smoke:
    all: {steps: 20}

columns:
  - {metric: seconds_per_step, heading: Milliseconds, scale: 1000, decimals: 1}
  - {metric: time_ratio, heading: Ratio to CNP, decimals: 2}

# The paper's numbers, not ours: ATNP, Table 1. The ratios are those of its means.
paper:
  - {variant: before convergence, method: atnp, metric: seconds_per_step, mean: 9.5184e-3, spread: 0.1123e-3}
  - {method: anp, metric: seconds_per_step, mean: 8.7044e-3, spread: 0.1186e-3}
  - {method: cnp, metric: seconds_per_step, mean: 6.0e-3, spread: 0.0159e-3}
  - {variant: before convergence, method: atnp, metric: time_ratio, mean: 1.59}
  - {method: anp, metric: time_ratio, mean: 1.45}
  - {method: cnp, metric: time_ratio, mean: 1.0}

caveats:
  - The times are from one CPU thread. The paper does not name its hardware.

claims:
  - says: Before its gate converges, ATNP is slower than ANP and CNP.
    section: "5.1"
    of: {method: atnp, metric: seconds_per_step, variant: before convergence}
    above: {method: [anp, cnp]}
  - says: After its gate converges, ATNP costs the same as CNP.
    section: "5.1"
    of: {method: atnp, metric: seconds_per_step, variant: converged}
    close_to: {method: cnp}
