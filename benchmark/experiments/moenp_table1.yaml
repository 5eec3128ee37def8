title: "MoE-NP, Table 1: system identification on Acrobot"
caption: >-
  Mean squared error of the next observation, given 50 context transitions of the task itself or of
  another task. Blind never sees a context. The paper's values are from Wang and van Hoof (2022).
  Its main text does not give the range of masses, so compare orderings rather than absolute values.
group: moenp
aliases: [table1]

task: acrobot
methods: [cnp, np, fcrl, maml, cavia, moe_np, blind]
readings: [as written]
seeds: 5
where: {context: 50}

columns:
  - {metric: mse, heading: MSE ×10³, scale: 1000, best: lowest}
  - {metric: mse_wrong_context, heading: Wrong context ×10³, scale: 1000}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}

# The paper's numbers, not ours: Wang and van Hoof, NeurIPS 2022, Table 1.
paper:
  - {method: cnp, metric: mse, mean: 2.3e-3, spread: 0.13e-3}
  - {method: np, metric: mse, mean: 7.2e-3, spread: 0.5e-3}
  - {method: fcrl, metric: mse, mean: 2.0e-3, spread: 0.15e-3}
  - {method: maml, metric: mse, mean: 2.5e-3, spread: 0.35e-3}
  - {method: cavia, metric: mse, mean: 2.0e-3, spread: 0.23e-3}
  - {method: moe_np, metric: mse, mean: 1.4e-3, spread: 0.06e-3}

caveats:
  - >-
    Tuning gave MoE-NP a warm-up of its gate's KL term, which is not in the paper, and a temperature
    of 30. A gate so soft may use all of its experts only by being undecided.
  - >-
    Even the blind control is below all of the paper's values, so our tasks are probably easier than
    the paper's.
  - Its claims and their preconditions were worded after a first set of runs.

claims:
  - says: MoE-NP has the lowest error on Acrobot.
    section: "5.3"
    headline: true
    of: {method: moe_np, metric: mse}
    below: {method: [cnp, np, fcrl, maml, cavia]}
    needs: &context_helps [{says: a method that gains from its context, below: {method: blind}}]
  - says: MAML and CAVIA have lower errors than NP on Acrobot.
    section: "5.3"
    of: {method: [maml, cavia], metric: mse}
    below: {method: np}
    needs: *context_helps
