title: "MoE-NP, Figure 6: the RL environments and their tasks"
caption: >-
  The return on held-out tasks of policies that do not learn, by which to read Figures 7 and 9. The
  oracle knows the point robot's goal. These values are not in the paper.
group: moenp

task: {Point robot: point_robot, Cheetah: cheetah, Humanoid: humanoid}
methods: [random_policy, zero_action, oracle]
only: {oracle: [Point robot]}
seeds: 4

columns:
  - {metric: return, heading: Return, decimals: 1}
figure: environments
