title: "MoE-NP, Figure 7: meta-reinforcement learning"
caption: >-
  Return of one episode on held-out tasks, after gathering a context on them and before. All methods
  have equal environment steps. Out of distribution (OOD) are 5 goals between the point robot's arcs.
  Blind has no task latent, and the oracle knows the goal. The paper's values appear only in its plots.
group: moenp

task: {Point robot: point_robot, Cheetah: cheetah, Humanoid: humanoid}
methods: [pearl, fcrl, maml, cavia, moe_np, blind, random_policy, zero_action, oracle]
only: {blind: [Point robot], oracle: [Point robot], zero_action: [Cheetah, Humanoid]}
seeds: 4
by: [step, episode]

columns:
  - {metric: return, heading: Return, decimals: 1, best: highest}
  - {metric: return_without_context, heading: Without context, decimals: 1}
  - {metric: ood_return, heading: "OOD, episode 50", decimals: 1, where: {episode: 50}}
  - {metric: parameters, heading: Parameters, decimals: 0, spread: false}
figure: lines
panels:
  - &returns {title: Point robot, where: {variant: Point robot}, heading: Return, lines: {return: ""}, against: environment_step}
  - {<<: *returns, title: Cheetah, where: {variant: Cheetah}}
  - {<<: *returns, title: Humanoid, where: {variant: Humanoid}}
  - {<<: *returns, title: "Point robot, goals out of distribution", lines: {ood_return: ""}, against: episode}

# The authors' numbers, not ours: the quotas and iterations in codeanonymous233/MoENP at 38c22c6.
paper_effort:
  point_robot: {name: point robot, steps: 2508000, updates: 250000}
  cheetah: {name: cheetah, steps: 7524000, updates: 1000000}
  humanoid: {name: humanoid, steps: 5025200, updates: 2000000}
