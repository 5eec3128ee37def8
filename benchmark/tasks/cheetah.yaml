extends: _locomotion
budgets:
  standard:
    all: {steps: 250000, initial_steps: 500, collected_tasks: 6, prior_steps: 500, extra_steps: 1000, updates: 600}
  paper:
    all: {steps: 7524000}

readings:
  as written:
    says: MoE-NP's gate sees z, as in Eq. 14, and the aim changes during an episode.
  as released:
    says: As in MoE-NP's released code, its gate sees only the state, and only the last aim counts.
    settings:
      all: {final_only: true}
      moe_np: {gates_see_z: false}
