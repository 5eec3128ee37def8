title: "ATNP, Figure 5 with a fixed GP: the gate under each kernel"
caption: >-
  As Figure 5, but each kernel keeps every value at 1, as does the noise, and training is long enough
  for a network to overtake. Scores are on held-out RBF curves with 3 to 49 context points. The
  Gumbel gate has an RBF GP. Converged is the share of seeds in which the GP was dropped.
group: atnp

extends: atnp_fig5
readings: [fixed GP]
seeds: 3 # a gate's last weight has had an sd of 0.01 or less
budgets:
  standard:
    all: {steps: 10000}

caveats:
  - The paper gives no values for its GP. Ours follow a rule, and suit these curves poorly.

# The Gumbel gate's first weight does not depend on the GP, so Figure 5 alone judges it.
claims:
  - says: The gate hands over to the network, whatever the GP's kernel.
    section: "5.1"
    of:
      method: atnp
      metric: gp_weight
      variant: [RBF, Matérn, rational quadratic, periodic, linear, polynomial]
    below: 0.5
  - says: A Gumbel-softmax gate starts with a worse NLL than the paper's gate.
    section: "5.1"
    of: {method: atnp, metric: nll, variant: Gumbel gate, step: 0}
    above: {variant: RBF}
    margin_is_absolute: true
