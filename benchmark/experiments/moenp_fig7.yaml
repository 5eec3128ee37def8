title: "MoE-NP, Figure 7: meta-reinforcement learning"
caption: >-
  Return of one episode on held-out tasks, after gathering a context on them and before. All methods
  have equal environment steps. Out of distribution (OOD) are 5 goals between the point robot's arcs.
  Blind has no task latent, "Told the aim" is Blind with the current aim in its state, and the oracle
  knows the goal. MoE-NP has the gate of Eq. 14; moenp_fig7_released has the released code's. The
  paper's values appear only in its plots.
group: moenp

task: {Point robot: point_robot, Cheetah: cheetah, Humanoid: humanoid}
methods: [pearl, fcrl, maml, cavia, moe_np, blind, random_policy, zero_action, oracle]
only: {blind: [Point robot], oracle: [Point robot], zero_action: [Cheetah, Humanoid]}
readings: [as written]
seeds: 8 # tells returns 3 apart, at the spread of 4 earlier seeds
fewer_seeds: {Cheetah: 4, Humanoid: 4} # as in the paper
by: [step, episode]

columns:
  - {metric: return, heading: Return, decimals: 1, best: highest}
  - {metric: return_without_context, heading: Without context, decimals: 1}
  - {metric: ood_return, heading: "OOD, episode 50", decimals: 1, where: {episode: 50}}
  - {metric: experts_in_use, heading: Experts in use, decimals: 2}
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

caveats:
  - >-
    At equal steps MAML and CAVIA get only 13 updates on the cheetah, so their returns there say
    little about them.
  - >-
    On the point robot every contestant has eight trials. The settings that they leave alone were
    chosen mostly on PEARL, after five test runs with earlier ones had fallen short.
  - On the cheetah and the humanoid no method is tuned.
  - The preconditions of its claims were worded after a first set of runs.

claims:
  - says: On the point robot, MoE-NP earns more than PEARL.
    section: "5.4"
    headline: true
    of: {method: moe_np, metric: return, variant: Point robot}
    above: {method: pearl}
    needs: &goal_is_found [{says: a method that gains from its context, above: {method: blind}}]
  - says: On the point robot, CAVIA earns more than MAML.
    section: "5.4"
    of: {method: cavia, metric: return, variant: Point robot}
    above: {method: maml}
    needs: *goal_is_found
  - says: On the point robot, MAML and CAVIA earn less than the methods that infer a latent.
    section: "5.4"
    of: {method: [maml, cavia], metric: return, variant: Point robot}
    below: {method: [pearl, fcrl, moe_np]}
    needs: *goal_is_found
  - says: On goals out of distribution, MoE-NP earns more than PEARL and FCRL.
    section: "5.4"
    of: {method: moe_np, metric: ood_return, variant: Point robot, episode: 50}
    above: {method: [pearl, fcrl]}
  - says: On goals out of distribution, PEARL and FCRL are comparable.
    section: "5.4"
    of: {method: fcrl, metric: ood_return, variant: Point robot, episode: 50}
    close_to: {method: pearl}
  - says: On goals out of distribution, returns grow with the episodes.
    section: "5.4"
    of: {method: [pearl, fcrl, moe_np], metric: ood_return, variant: Point robot, episode: 50}
    above: {episode: 1}
  - says: On the cheetah, MoE-NP earns more than FCRL.
    section: "5.4"
    of: {method: moe_np, metric: return, variant: Cheetah}
    above: {method: fcrl}
    needs: &aim_is_followed
      - {says: an aim that can be followed once it is known, control: told_aim, above: {method: zero_action}}
      - {says: a method that beats standing still, above: {method: zero_action}}
      - {says: a context that matters, above: {metric: return_without_context}}
  - says: On the humanoid, MoE-NP and FCRL are comparable.
    section: "5.4"
    of: {method: moe_np, metric: return, variant: Humanoid}
    close_to: {method: fcrl}
    needs: *aim_is_followed
  - says: On the cheetah and the humanoid, MoE-NP and FCRL earn more than all the others.
    section: "5.4"
    of: {method: [moe_np, fcrl], metric: return, variant: [Cheetah, Humanoid]}
    above: {method: [pearl, maml, cavia]}
    needs: *aim_is_followed
