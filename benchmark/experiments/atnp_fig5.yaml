title: "ATNP, Figure 5: the gate under each kernel, and a Gumbel-softmax gate"
caption: >-
  The gate's mean weight on the GP, and the product's NLL, on held-out RBF curves with 3 to 49
  context points. The Gumbel gate has an RBF GP, and its weight is its chance of picking the GP.
  Converged is the share of seeds in which the GP was dropped. The paper shows every kernel's weight
  falling to 0, and gives no numbers.
group: atnp

task: gp_curves
methods: [atnp]
readings: [trained GP]
seeds: 6 # the last claim needs 5, at the spread of 3 earlier seeds
variants:
  RBF: {kernel: rbf}
  Matérn: {kernel: matern}
  rational quadratic: {kernel: rational_quadratic}
  periodic: {kernel: periodic}
  linear: {kernel: linear}
  polynomial: {kernel: polynomial}
  Gumbel gate: {gate: gumbel}
where: {contexts: 3 to 49}
by: [step]

columns:
  - {metric: gp_weight, heading: Weight at step 0, where: {step: 0}}
  - {metric: gp_weight, heading: Last weight}
  - {metric: gate_converged, heading: Converged, decimals: 2, spread: false}
  - {metric: nll, heading: NLL at step 0, where: {step: 0}}
  - {metric: nll, heading: Last NLL}
figure: lines
panels:
  - {heading: Gate's weight on the GP, lines: {gp_weight: ""}, limits: [-0.03, 1.03]}
  - {heading: Held-out NLL, lines: {nll: ""}, scale: asinh}

caveats:
  - Its claims were worded after a first set of runs.

claims:
  - says: The gate hands over to the network, whatever the GP's kernel.
    section: "5.1"
    of:
      method: atnp
      metric: gp_weight
      variant: [RBF, Matérn, rational quadratic, periodic, linear, polynomial]
    below: 0.5
  - says: A Gumbel-softmax gate starts with about half its weight on the GP.
    section: "5.1"
    of: {method: atnp, metric: gp_weight, variant: Gumbel gate, step: 0}
    close_to: 0.5
  - says: A Gumbel-softmax gate starts with a worse NLL than the paper's gate.
    section: "5.1"
    of: {method: atnp, metric: nll, variant: Gumbel gate, step: 0}
    above: {variant: RBF}
    margin_is_absolute: true
