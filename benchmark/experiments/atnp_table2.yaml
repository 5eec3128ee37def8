title: "ATNP, Table 2: combinations of experts, early in training"
caption: >-
  Error on held-out curves with 3 to 49 context points, averaged over the first 1,000 steps. The
  paper averages until the gate converges, without saying when that is, so this window was fixed for
  all rows in advance. Ranks are by MSE over other windows. The paper does not define its L2, which
  is therefore set beside both MSE and RMSE; its ± is a variance. SGP is the sparse GP.
group: atnp

task: gp_curves
methods: [atnp, anp, cnp]
readings: [trained GP]
seeds: 5
variants:
  GP + ANP: {sparse: false, expert: anp}
  GP + CNP: {sparse: false, expert: cnp}
  SGP + ANP: {sparse: true, expert: anp}
  SGP + CNP: {sparse: true, expert: cnp}
variants_compete: true
where: {contexts: 3 to 49}
by: [window]
windows: [10, 100, 1000, 3000]

columns:
  - {metric: mse, heading: MSE, decimals: 4, best: lowest, where: &fixed {window: 1000}}
  - {metric: rmse, heading: RMSE, decimals: 4, where: *fixed}
  - {metric: mse, heading: Rank to step 10, rank: true, where: {window: 10}}
  - {metric: mse, heading: To 100, rank: true, where: {window: 100}}
  - {metric: mse, heading: "To 1,000", rank: true, where: *fixed}
  - {metric: mse, heading: "To 3,000", rank: true, where: {window: 3000}}

# The paper's numbers, not ours: ATNP, Table 2, the mean and variance of "L2".
paper:
  - {variant: GP + ANP, method: atnp, metric: mse, mean: 0.2918, spread: 0.0163, where: *fixed}
  - {variant: GP + CNP, method: atnp, metric: mse, mean: 0.3419, spread: 0.0376, where: *fixed}
  - {variant: SGP + ANP, method: atnp, metric: mse, mean: 0.3048, spread: 0.0425, where: *fixed}
  - {variant: SGP + CNP, method: atnp, metric: mse, mean: 0.3762, spread: 0.0709, where: *fixed}
  - {method: anp, metric: mse, mean: 0.4502, spread: 0.0513, where: *fixed}
  - {method: cnp, metric: mse, mean: 0.6812, spread: 0.0748, where: *fixed}
  - {variant: GP + ANP, method: atnp, metric: rmse, mean: 0.2918, spread: 0.0163, where: *fixed}
  - {variant: GP + CNP, method: atnp, metric: rmse, mean: 0.3419, spread: 0.0376, where: *fixed}
  - {variant: SGP + ANP, method: atnp, metric: rmse, mean: 0.3048, spread: 0.0425, where: *fixed}
  - {variant: SGP + CNP, method: atnp, metric: rmse, mean: 0.3762, spread: 0.0709, where: *fixed}
  - {method: anp, metric: rmse, mean: 0.4502, spread: 0.0513, where: *fixed}
  - {method: cnp, metric: rmse, mean: 0.6812, spread: 0.0748, where: *fixed}

departures:
  - The paper averages until the gate converges. Our window is the first 1,000 steps.

caveats:
  - >-
    The paper defines neither its L2 nor the time until the gate converges. We fixed the first 1,000
    steps before any run.

claims:
  - says: Early in training, every combination of experts beats ANP and CNP.
    section: "5.1"
    headline: true
    of: {method: atnp, metric: mse, window: 1000, variant: [GP + ANP, GP + CNP, SGP + ANP, SGP + CNP]}
    below: {method: [anp, cnp]}
  - says: An exact GP with an ANP is the best combination.
    section: "5.1"
    of: {method: atnp, metric: mse, window: 1000, variant: GP + ANP}
    below: {variant: [GP + CNP, SGP + ANP, SGP + CNP]}
  - says: Early in training, ANP beats CNP.
    section: "5.1"
    of: {method: anp, metric: mse, window: 1000}
    below: {method: cnp}
