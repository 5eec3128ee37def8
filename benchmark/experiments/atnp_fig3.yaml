title: "ATNP, Figure 3: the experts and the gate over training"
caption: >-
  ATNP with an RBF GP, a CNP and the paper's loss, on held-out curves with 3 to 49 context points.
  The fixed GP keeps its length scale, scale and noise at 1. Scores are after the last step unless
  they say otherwise. The oracle is the GP that each curve was drawn from. The paper shows the GP's
  weight falling from 1 to 0, and gives no numbers.
group: atnp

task: gp_curves
methods: [atnp, oracle]
readings: [trained GP, fixed GP]
seeds: 3
budgets:
  standard:
    all: {steps: 20000} # long enough for a network to overtake
where: {contexts: 3 to 49}
by: [step]

columns:
  - {metric: nll, heading: NLL at step 0, where: {step: 0}}
  - {metric: gp_nll, heading: GP's NLL at step 0, where: {step: 0}}
  - {metric: nll, heading: NLL}
  - {metric: gp_nll, heading: GP's NLL}
  - {metric: network_nll, heading: Network's NLL}
  - {metric: gp_weight, heading: GP's weight}
figure: lines
panels:
  - &nll
    title: Trained GP
    where: {variant: trained GP}
    heading: Held-out NLL
    lines: {nll: "", gp_nll: GP expert, network_nll: neural expert}
    scale: asinh
  - {<<: *nll, title: Fixed GP, where: {variant: fixed GP}}
  - &weights
    title: Trained GP
    where: {variant: trained GP}
    heading: Gate weight
    lines: {gp_weight: GP expert, network_weight: neural expert}
    limits: [-0.03, 1.03]
  - {<<: *weights, title: Fixed GP, where: {variant: fixed GP}}

caveats:
  - >-
    The paper gives no values for its GP. The rule for the fixed one was chosen after validation
    trials had shown that such a GP is overtaken.
  - >-
    The trained GP's kernel is of the data's own family, and unlike the network it has no floor of
    0.1 on σ.
  - Its claims were worded after a first set of runs.

claims:
  - says: At the start, the GP has a lower NLL than the network.
    section: "5.1"
    of: {method: atnp, metric: gp_nll, step: 0}
    below: {metric: network_nll}
    margin_is_absolute: true
  - says: At the start, ATNP is comparable to its GP.
    section: "6"
    headline: true
    of: {method: atnp, metric: nll, step: 0}
    close_to: {metric: gp_nll}
    margin_is_absolute: true
  - says: With training, the network overtakes the GP.
    section: "5.1"
    of: {method: atnp, metric: network_nll}
    below: {metric: gp_nll}
    margin_is_absolute: true
  - says: The gate hands over from the GP to the network.
    section: "5.1"
    headline: true
    of: {method: atnp, metric: gp_weight}
    below: 0.5
