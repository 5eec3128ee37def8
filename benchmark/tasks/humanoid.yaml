extends: _locomotion
common:
  all: {test_tasks: 3, initial_steps: 2100, prior_steps: 400, extra_steps: 600}
budgets:
  standard:
    all: {steps: 100000, initial_steps: 200, collected_tasks: 6, prior_steps: 150, extra_steps: 250, updates: 400}
  paper:
    all: {steps: 5025200, updates: 4000}

readings:
  as written:
    says: MoE-NP's gate sees z, as in Eq. 14, and the aim changes during an episode.
