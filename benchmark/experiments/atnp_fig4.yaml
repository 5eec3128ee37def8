title: "ATNP, Figure 4: ATNP beside neural processes and meta-learners"
caption: >-
  Scores on held-out curves with 10 context points, the size that MAML and Reptile are trained for.
  They are after the last step unless they say otherwise. The paper's L2 is not defined, so both MSE
  and RMSE are given. Blind never sees a context, and the oracle is the GP that each curve was drawn
  from. Seconds are of training on one thread.
group: atnp

task: gp_curves
methods: [atnp, cnp, anp, maml, reptile, blind, oracle]
readings: [trained GP]
seeds: 5
where: {contexts: 10 only}
by: [step]

columns:
  - {metric: nll, heading: NLL}
  - {metric: mse, heading: MSE, best: lowest}
  - {metric: rmse, heading: RMSE}
  - {metric: mse, heading: MSE at step 0, where: {step: 0}}
  - {metric: mse_before_adapting, heading: MSE without adapting}
  - {metric: training_seconds, heading: Seconds, decimals: 0, spread: false}
figure: lines
panels:
  - {heading: Held-out NLL, lines: {nll: ""}}
  - {heading: Held-out MSE, lines: {mse: ""}, limits: [0, null]}
  - {heading: Held-out NLL, lines: {nll: ""}, against: seconds}
  - {heading: Held-out MSE, lines: {mse: ""}, limits: [0, null], against: seconds}

caveats:
  - Seconds were measured with two jobs on two cores.
  - Its claims were worded after a first set of runs.

claims:
  - says: Early in training, ATNP has a lower error than CNP and ANP.
    section: "5.1"
    of: {method: atnp, metric: mse, step: [1, 10]}
    below: {method: [cnp, anp]}
  - says: ATNP's NLL is similar to ANP's.
    section: "5.1"
    of: {method: atnp, metric: nll}
    close_to: {method: anp}
    margin_is_absolute: true
  - says: After training, ATNP's error is similar to MAML's and Reptile's.
    section: "5.1"
    of: {method: atnp, metric: mse}
    close_to: {method: [maml, reptile]}
