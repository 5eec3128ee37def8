title: "ATNP, Figure 6: completed images over training"
caption: >-
  Mean squared error over all pixels of held-out images, given 100 random ones. These are the runs
  of Table 3, on the same subsets. CIFAR-10 is not in the paper.
group: atnp

extends: atnp_table3
by: [step]
windows: []
paper: []

columns:
  - {metric: mse, heading: Step 0, decimals: 4, where: {step: 0}}
  - {metric: mse, heading: Step 10, decimals: 4, where: {step: 10}}
  - {metric: mse, heading: Last step, decimals: 4, best: lowest}
  - {metric: gp_weight, heading: GP's last weight}
figure: completions
