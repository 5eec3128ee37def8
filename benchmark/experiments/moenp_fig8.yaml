title: "MoE-NP, Figure 8: the number of experts, on Acrobot"
caption: >-
  Mean squared error ×10³ of the next observation, by the number of context transitions. Every K has the
  rate and the gate that were tuned for Table 1's three experts. K=1 is not in the paper, and equals
  NP. The paper's values appear only in its plot.
group: moenp

task: acrobot
methods: [moe_np]
readings: [as written]
seeds: 8 # what the first claim needs, at the spread of 3 earlier seeds with an untuned gate
variants:
  K=1: {experts: 1}
  K=3: {experts: 3}
  K=5: {experts: 5}
  K=7: {experts: 7}
  K=9: {experts: 9}
variants_compete: true
by: [context]

columns:
  - {metric: mse, heading: "15", scale: 1000, where: {context: 15}}
  - {metric: mse, heading: "25", scale: 1000, where: {context: 25}}
  - {metric: mse, heading: "50", scale: 1000, where: {context: 50}, best: lowest}
  - {metric: mse, heading: "100", scale: 1000, where: {context: 100}}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
figure: seeds

claims:
  - says: More than 5 experts give higher errors.
    section: "5.5"
    of: {method: moe_np, metric: mse, variant: [K=7, K=9], context: 50}
    above: {variant: K=5}
  - says: With 5 experts, more context lowers the error.
    section: "5.5"
    of: {method: moe_np, metric: mse, variant: K=5, context: 100}
    below: {context: 15}
  - says: With more than 5 experts, more context makes little difference.
    section: "5.5"
    of: {method: moe_np, metric: mse, variant: [K=7, K=9], context: 100}
    close_to: {context: 15}
