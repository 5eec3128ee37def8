title: "ATNP: what decides the hand-over from the GP to the network"
caption: >-
  Not in the paper. The first row is the method as written, and each other row is a variant that
  changes one thing. Scores are after the last step, on held-out curves with 3 to 49 context points.
  Converged is the share of seeds in which the GP was dropped.
group: atnp

task: gp_curves
methods: [atnp]
seeds: 3
variants:
  as written: {expert: cnp}
  "variant: frozen GP": {train_gp: false}
  "variant: bias gap 2": {bias_gap: 2}
  "variant: bias gap 10": {bias_gap: 10}
  "variant: ANP expert": {expert: anp}
  "variant: added network loss": {expert_loss: 1}
where: {contexts: 3 to 49}
by: [step]

columns:
  - {metric: gp_weight, heading: GP's weight}
  - {metric: gate_converged, heading: Converged, decimals: 2, spread: false}
  - {metric: nll, heading: NLL}
  - {metric: gp_nll, heading: GP's NLL}
  - {metric: network_nll, heading: Network's NLL}
figure: lines
panels:
  - {heading: Gate's weight on the GP, lines: {gp_weight: ""}, limits: [-0.03, 1.03]}
  - {heading: Held-out NLL of the product, lines: {nll: ""}}
  - {heading: Held-out NLL of the neural expert, lines: {network_nll: ""}, scale: asinh}
