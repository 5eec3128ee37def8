title: "MoE-NP: the loss, the released code's departures, and the range of masses, on Acrobot"
caption: >-
  Not in the paper. Mean squared error of the next observation, given 50 context transitions of the
  task itself or of another. The Gaussian rows are Table 1's, whose tuned learning rates all rows
  use. The released code has squared error, deterministic experts, and gates that do not see z. Wide
  masses are uniform on 0.4 to 1.6, with the Gaussian likelihood.
group: moenp

task: acrobot
methods: [cnp, np, moe_np]
seeds: 3
variants:
  Gaussian likelihood: {loss: gaussian}
  squared error: {loss: squared_error}
  released code: {loss: squared_error, stochastic_experts: false, gates_see_z: false}
  wide masses: {masses: [0.4, 1.6]}
where: {context: 50}

columns:
  - {metric: mse, heading: MSE ×10³, scale: 1000, best: lowest}
  - {metric: mse_wrong_context, heading: Wrong context ×10³, scale: 1000}
