title: "ATNP, Figure 4 with a fixed GP: beside neural processes and meta-learners"
caption: >-
  As Figure 4, but the GP keeps its length scale, scale and noise at 1, and every method trains for
  long enough that a network can overtake that GP. Scores are on held-out curves with 10 context
  points, after the last step unless they say otherwise.
group: atnp

extends: atnp_fig4
readings: [fixed GP]
seeds: 3 # with a trained GP, the smallest effect was six times its sd across seeds
budgets:
  standard:
    all: {steps: 10000}

columns:
  - {metric: nll, heading: NLL}
  - {metric: mse, heading: MSE, best: lowest}
  - {metric: mse, heading: MSE at step 0, where: {step: 0}}
  - {metric: gp_weight, heading: GP's weight}
panels:
  - {heading: Held-out NLL, lines: {nll: ""}}
  - {heading: Held-out MSE, lines: {mse: ""}, limits: [0, null]}

caveats:
  - The paper gives no values for its GP. Ours follow a rule, and suit these curves poorly.

claims: inherited
