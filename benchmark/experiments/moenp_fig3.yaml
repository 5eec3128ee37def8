title: "MoE-NP, Figure 3: a mixture of a sine and a cosine"
caption: >-
  Scores at 85 points, given 15 others, under both readings of the paper's data. Accuracy is the
  share of points that a gate gives to their component's expert, under the best relabelling; chance
  is 0.5. The prior gate sees x, and the posterior gate also y. The oracle is the true density. The
  paper's value is a lower bound, from the caption of Figure 3 in Wang and van Hoof (2022).
group: moenp

task: mixture_curve
methods: [cnp, np, fcrl, moe_np, oracle]
readings: [piecewise, overlapping]
seeds: 16 # what the gate's accuracy needs, at the spread of 5 earlier seeds
variants:
  piecewise: {reading: piecewise}
  overlapping: {reading: overlapping}

columns:
  - {metric: log_likelihood, heading: Log-likelihood, decimals: 2, best: highest}
  - {metric: prior_gate_accuracy, heading: Prior gate accuracy, decimals: 2}
  - {metric: posterior_gate_accuracy, heading: Posterior gate accuracy, decimals: 2}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
figure: curves

# The paper's number, not ours: Wang and van Hoof, NeurIPS 2022, Figure 3, "more than 85%".
# It stands beside the one reading in which a gate that sees only x can beat chance.
paper:
  - {variant: piecewise, method: moe_np, metric: prior_gate_accuracy, mean: 0.85}

departures:
  - The paper's data can be read in two ways. Both are run, and its accuracy is set beside the piecewise one.

caveats:
  - Every task has the same two curves, so a context says nothing that training has not.
  - On the overlapping curves, no gate that sees only x can beat chance.
  - Its claims were worded after a first set of runs.

claims:
  - says: The gate tells the two curves apart with more than 85% accuracy.
    section: "5.2"
    headline: true
    of: {method: moe_np, metric: prior_gate_accuracy, variant: piecewise}
    above: 0.85
  - says: MoE-NP's uncertainty on the mixture is more reliable than the others'.
    section: "5.2"
    headline: true
    of: {method: moe_np, metric: log_likelihood}
    above: {method: [cnp, np, fcrl]}
    margin_is_absolute: true
