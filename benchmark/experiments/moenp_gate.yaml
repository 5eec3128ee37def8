title: "MoE-NP: what the gate sees, on the point robot"
caption: >-
  Not in the paper. Return of one episode on held-out goals. In Eq. 14 the gate sees the state and the
  experts' z: those are the runs of Figure 7. In the released code it sees only the state.
group: moenp

task: point_robot
methods: [moe_np, pearl, oracle]
seeds: 4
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

claims:
  - says: On the point robot, MoE-NP earns more than PEARL (with the released code's gate).
    section: "5.4"
    of: {method: moe_np, metric: return, variant: state only}
    above: {method: pearl, variant: ""}
