title: "MoE-NP: the loss, the released code's departures, and the range of masses, on Acrobot"
caption: >-
  Not in the paper. Mean squared error of the next observation, given 50 context transitions of the
  task itself or of another. Nothing is tuned: all rows have a learning rate of 0.01, and MoE-NP's
  gate has no remedy. The released code has squared error, deterministic experts, and gates that do not see z. Wide
  masses are uniform on 0.4 to 1.6, with the Gaussian likelihood.
group: moenp

task: acrobot
methods: [cnp, np, moe_np]
seeds: 3
budgets:
  standard:
    all: {lr: 0.01, temperature: 0.1, gate_warm_up: 0} # one rate, and the gate as it is written
variants:
  Gaussian likelihood: {loss: gaussian}
  squared error: {loss: squared_error}
  released code: {loss: squared_error, stochastic_experts: false, gates_see_z: false}
  wide masses: {masses: [0.4, 1.6]}
where: {context: 50}

columns:
  - {metric: mse, heading: MSE ×10³, scale: 1000, best: lowest}
  - {metric: mse_wrong_context, heading: Wrong context ×10³, scale: 1000}
