title: "ATNP: when the gate leaves the GP"
caption: >-
  Not in the paper. The GP's weight, and the gap between the experts: the network's NLL less the
  GP's. A variant names its data, its GP and its neural expert. The good, fair and poor GPs are
  fixed, at length scales and noise levels of 0.4 and 0.1, 1 and 0.3, and 1 and 1. The first six rows
  have RBF curves, a trained GP and a CNP unless they say otherwise, and the frozen GP is the good
  one. Scores are after the last step, on held-out curves with 3 to 49 context points.
group: atnp

task: gp_curves
methods: [atnp]
seeds: 2 # the map rests on its many cells, and a weight's sd across seeds has been about 0.01
variants:
  as written: {expert: cnp}
  "variant: frozen GP": &good {train_gp: false}
  "variant: bias gap 2": {bias_gap: 2}
  "variant: bias gap 10": {bias_gap: 10}
  "variant: ANP expert": {expert: anp}
  "variant: added network loss": {expert_loss: 1}
  RBF, trained GP, TNP: {expert: tnp}
  RBF, good GP, ANP: {<<: *good, expert: anp}
  RBF, good GP, TNP: {<<: *good, expert: tnp}
  RBF, fair GP, CNP: &fair {train_gp: false, length_scale: 1, noise_sd: 0.3}
  RBF, fair GP, ANP: {<<: *fair, expert: anp}
  RBF, fair GP, TNP: {<<: *fair, expert: tnp}
  RBF, poor GP, CNP: &poor {train_gp: false, length_scale: 1, noise_sd: 1}
  RBF, poor GP, ANP: {<<: *poor, expert: anp}
  RBF, poor GP, TNP: {<<: *poor, expert: tnp}
  steps, trained GP, CNP: {stepped: true}
  steps, trained GP, ANP: {stepped: true, expert: anp}
  steps, trained GP, TNP: {stepped: true, expert: tnp}
  steps, good GP, CNP: {<<: *good, stepped: true}
  steps, good GP, ANP: {<<: *good, stepped: true, expert: anp}
  steps, good GP, TNP: {<<: *good, stepped: true, expert: tnp}
  steps, fair GP, CNP: {<<: *fair, stepped: true}
  steps, fair GP, ANP: {<<: *fair, stepped: true, expert: anp}
  steps, fair GP, TNP: {<<: *fair, stepped: true, expert: tnp}
  steps, poor GP, CNP: {<<: *poor, stepped: true}
  steps, poor GP, ANP: {<<: *poor, stepped: true, expert: anp}
  steps, poor GP, TNP: {<<: *poor, stepped: true, expert: tnp}
where: {contexts: 3 to 49}
by: [step]

columns:
  - {metric: gp_weight, heading: GP's weight}
  - {metric: expert_gap, heading: Gap}
  - {metric: gate_converged, heading: Converged, decimals: 2, spread: false}
  - {metric: nll, heading: NLL}
  - {metric: gp_nll, heading: GP's NLL}
  - {metric: network_nll, heading: Network's NLL}
figure: handover

caveats:
  - A cell has two seeds, which in a few cells end far apart. Read the map as a whole.
  - The GPs are named for how they suit RBF curves. On step functions the good one is the worst.
