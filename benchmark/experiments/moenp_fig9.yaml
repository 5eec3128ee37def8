title: "MoE-NP, Figure 9: stochastic and deterministic experts, on the humanoid"
caption: >-
  Return of one episode on held-out tasks. The stochastic runs are those of Figure 7. Deterministic
  experts average over the context, and have no KL terms. The paper's values appear only in its plot.
group: moenp

task: humanoid
methods: [moe_np, random_policy, zero_action]
readings: [as written]
seeds: 4
variants:
  stochastic: {stochastic_experts: true}
  deterministic: {stochastic_experts: false}
variants_compete: true
by: [step]

columns:
  - {metric: return, heading: Return, decimals: 1, best: highest}
  - {metric: return_without_context, heading: Without context, decimals: 1}
figure: lines
panels:
  - {title: Humanoid, heading: Return, lines: {return: ""}, against: environment_step}

# The authors' numbers, not ours, as in moenp_fig7.yaml.
paper_effort:
  humanoid: {name: humanoid, steps: 5025200, updates: 2000000}

caveats:
  - This early in training, the return measures balance more than inference of the task.
  - The preconditions of its claims were worded after a first set of runs.

claims:
  - says: On the humanoid, deterministic experts earn less than stochastic ones.
    section: "5.5"
    of: {method: moe_np, metric: return, variant: deterministic}
    below: {variant: stochastic}
    needs:
      - {says: an aim that can be followed once it is known, control: told_aim, above: {method: zero_action}}
      - {says: a method that beats standing still, above: {method: zero_action}}
      - {says: a context that matters, above: {metric: return_without_context}}
