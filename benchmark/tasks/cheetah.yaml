extends: _locomotion
budgets:
  standard:
    all: {steps: 250000, initial_steps: 500, collected_tasks: 6, prior_steps: 500, extra_steps: 1000, updates: 600}
  paper:
    all: {steps: 7524000}
