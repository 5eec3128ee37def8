# What the cheetah and the humanoid share. With the defaults in the code, `common` and `paper` hold
# the settings of MoE-NP's released code, but for the context's size.
common:
  all: {temperature: 0.05}
  fcrl: {temperature: 0.1}
  cavia: {latent_size: 50, inner_lr: 10}
  told_aim: {shows_aim: true}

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
  standard:
    all:
      width: 64
      encoder_width: 64
      encoder_depth: 2
      lr: 0.001
      value_unit: 50
      variance_unit: 30
      target_rate: 0.02
      transitions_per_task: 64
      tasks_per_update: 8
      context_size: 64
      capacity: 30000
      episodes: 3  # as many as a held-out task gives; 20 would leave the cheetah 2 updates
    maml: {inner_lr: 0.02}
    cavia: {inner_lr: 1}
  paper:
    all: {scores: 50, gate_width: 100}
    # They adapt on 20 episodes in training, so they are given as many in testing.
    maml: {test_episodes: 21}
    cavia: {test_episodes: 21}

departures:
  - Unless the caption says otherwise, the schedule of aims restarts with every episode, as the paper describes. In the released code it does not.
  - The standard budget has smaller networks and batches, and a higher learning rate.
  - A held-out task's context is all that the agent has gathered on it, not 400 transitions.
  - FCRL's, MAML's and CAVIA's settings are not in the paper or its code.
