title: "MoE-NP: the cheetah's schedule of directions"
caption: >-
  Not in the paper. Return of one episode on held-out tasks. As the paper describes it, the direction
  changes during every episode: those are the runs of Figure 7. With final_only, the last direction
  holds throughout, which is what the released code scores.
group: moenp

task: cheetah
methods: [pearl, fcrl, moe_np, random_policy, zero_action]
seeds: 4
variants:
  changing: {final_only: false}
  final_only: {final_only: true}
by: [step]

columns:
  - {metric: return, heading: Return, decimals: 1, best: highest}
  - {metric: return_without_context, heading: Without context, decimals: 1}
figure: lines
panels:
  - &returns {title: The direction changes, where: {variant: changing}, heading: Return, lines: {return: ""}, against: environment_step}
  - {<<: *returns, title: Only the last direction, where: {variant: final_only}}

# The authors' numbers, not ours, as in moenp_fig7.yaml.
paper_effort:
  cheetah: {name: cheetah, steps: 7524000, updates: 1000000}

caveats:
  - Both of the authors' test sequences end backwards, and only a third of the training tasks do.
