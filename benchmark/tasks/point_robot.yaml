# `common` and `paper` hold the settings of MoE-NP's released code, but for the context's size.
common:
  all:
    training_tasks: 40
    test_tasks: 10
    test_episodes: 20
    test_repeats: 2
    discount: 0.9
    reward_scale: 100
    kl_weight: 1
    temperature: 0.05
    tasks_per_update: 16
    context_size: 100
    prior_episodes: 5
    initial_steps: 200
    prior_steps: 100
    posterior_steps: 900
    extra_steps: 0
  fcrl: {temperature: 0.1}
  maml: {collected_tasks: 20, initial_sd: 2, inner_lr: 0.3}
  cavia: {collected_tasks: 20, initial_sd: 3, inner_lr: 10}

budgets:
  smoke:
    all:
      steps: 600
      horizon: 10
      scores: 2
      training_tasks: 4
      test_tasks: 2
      test_episodes: 3
      width: 16
      encoder_width: 16
      gate_width: 16
      initial_steps: 10
      prior_steps: 10
      posterior_steps: 10
      extra_steps: 10
      capacity: 1000
      context_size: 8
      transitions_per_task: 8
      updates: 5
      episodes: 2
      ood_tasks: 2
  standard:
    all:
      steps: 1200000
      test_repeats: 5
      width: 64
      encoder_width: 64
      encoder_depth: 2
      latent_size: 2
      kl_weight: 3
      variance_unit: 10
      lr: 0.001
      value_unit: 100
      target_rate: 0.02
      transitions_per_task: 32
      context_size: 256
      collected_tasks: 12
      prior_steps: 400
      posterior_steps: 600
      prior_episodes: 14
      updates: 200
      capacity: 50000
    maml: {collected_tasks: 20}
    cavia: {collected_tasks: 20, latent_size: 5}
  paper:
    all: {steps: 2508000, scores: 50, updates: 1000, gate_width: 100, capacity: 200000}

readings:
  as written:
    says: MoE-NP's gate sees z, as in Eq. 14.
  as released:
    says: MoE-NP's gate sees only the state, as in its released code.
    settings:
      moe_np: {gates_see_z: false}
    trials:
      moe_np:
        - {lr: 0.001, kl_weight: 3.0, temperature: 0.05}
        - {lr: 0.002, kl_weight: 3.0, temperature: 0.05}
        - {lr: 0.001, kl_weight: 0.3, temperature: 0.05}
        - {lr: 0.001, kl_weight: 1.0, temperature: 0.05}
        - {lr: 0.001, kl_weight: 10.0, temperature: 0.05}
        - {lr: 0.001, kl_weight: 3.0, temperature: 0.005}
        - {lr: 0.001, kl_weight: 3.0, temperature: 1.0}
        - {lr: 0.001, kl_weight: 3.0, temperature: 10.0}

tuning:
  metric: return
  best: highest
  share_of_steps: 0.7 # by when most runs that find the goals have done so
  settings: {scores: 1, ood_episodes: 1}
  methods: [pearl, fcrl, maml, cavia, moe_np]
  trials:
    all:
      - {lr: 0.001}
      - {lr: 0.0001}
      - {lr: 0.0002}
      - {lr: 0.0005}
      - {lr: 0.002}
      - {lr: 0.003}
      - {lr: 0.005}
      - {lr: 0.01}
    # A centre and its neighbours.
    pearl:
      - {lr: 0.001, kl_weight: 3.0}
      - {lr: 0.0003, kl_weight: 3.0}
      - {lr: 0.002, kl_weight: 3.0}
      - {lr: 0.005, kl_weight: 3.0}
      - {lr: 0.01, kl_weight: 3.0}
      - {lr: 0.001, kl_weight: 0.3}
      - {lr: 0.001, kl_weight: 1.0}
      - {lr: 0.001, kl_weight: 10.0}
    fcrl:
      - {lr: 0.001, kl_weight: 3.0}
      - {lr: 0.0003, kl_weight: 3.0}
      - {lr: 0.002, kl_weight: 3.0}
      - {lr: 0.005, kl_weight: 3.0}
      - {lr: 0.001, kl_weight: 0.01}
      - {lr: 0.001, kl_weight: 0.1}
      - {lr: 0.001, kl_weight: 0.3}
      - {lr: 0.001, kl_weight: 1.0}
    moe_np:
      - {lr: 0.001, kl_weight: 3.0, temperature: 0.05}
      - {lr: 0.002, kl_weight: 3.0, temperature: 0.05}
      - {lr: 0.001, kl_weight: 1.0, temperature: 0.05}
      - {lr: 0.001, kl_weight: 10.0, temperature: 0.05}
      - {lr: 0.001, kl_weight: 3.0, temperature: 0.005}
      - {lr: 0.001, kl_weight: 3.0, temperature: 1.0}
      - {lr: 0.001, kl_weight: 3.0, temperature: 10.0}
      - {lr: 0.001, kl_weight: 3.0, temperature: 100.0}
    maml:
      - {inner_lr: 0.3, initial_sd: 2.0}
      - {inner_lr: 0.001, initial_sd: 2.0}
      - {inner_lr: 0.01, initial_sd: 2.0}
      - {inner_lr: 0.03, initial_sd: 2.0}
      - {inner_lr: 0.1, initial_sd: 2.0}
      - {inner_lr: 0.3, initial_sd: 1.0}
      - {inner_lr: 0.3, initial_sd: 3.0}
      - {inner_lr: 0.3, initial_sd: 6.0}
    cavia:
      - {inner_lr: 10.0, initial_sd: 3.0}
      - {inner_lr: 1.0, initial_sd: 3.0}
      - {inner_lr: 3.0, initial_sd: 3.0}
      - {inner_lr: 30.0, initial_sd: 3.0}
      - {inner_lr: 100.0, initial_sd: 3.0}
      - {inner_lr: 10.0, initial_sd: 1.0}
      - {inner_lr: 10.0, initial_sd: 2.0}
      - {inner_lr: 10.0, initial_sd: 6.0}

departures:
  - As in the released code, critics train on a dense reward. Contexts, scores, MAML and CAVIA use the sparse one.
  - The standard budget has smaller networks and batches, and a higher learning rate.
  - At the standard budget a training context has 256 transitions, and more episodes explore with z from the prior.
  - The off-policy methods share the standard settings that are not tuned, which were chosen mainly on PEARL's validation runs.
  - A held-out task's context is all that the agent has gathered on it, not 100 transitions.
  - FCRL's, MAML's and CAVIA's settings are not in the paper or its code.
