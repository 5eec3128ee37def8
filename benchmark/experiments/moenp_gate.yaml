title: "MoE-NP: what the gate sees, on the point robot"
caption: >-
  Not in the paper. Return of one episode on held-out goals. In Eq. 14 the gate sees the state and the
  experts' z. In the released code it sees only the state. Nothing else differs here, so unlike in
  Figure 7 no method is tuned.
group: moenp

task: point_robot
methods: [moe_np, pearl, oracle]
seeds: 4
budgets:
  standard:
    all: {lr: 0.001, kl_weight: 3.0, temperature: 0.05} # the first of each method's trials
variants:
  state and z: {gates_see_z: true}
  state only: {gates_see_z: false}
variants_compete: true
by: [step, episode]

columns:
  - {metric: return, heading: Return, decimals: 1, best: highest}
  - {metric: return_without_context, heading: Without context, decimals: 1}
  - {metric: ood_return, heading: "OOD, episode 50", decimals: 1, where: {episode: 50}}
figure: lines
panels:
  - {title: Point robot, heading: Return, lines: {return: ""}, against: environment_step}

# The authors' numbers, not ours, as in moenp_fig7.yaml.
paper_effort:
  point_robot: {name: point robot, steps: 2508000, updates: 250000}

caveats:
  - The settings were chosen mostly on PEARL, and may favour it.
