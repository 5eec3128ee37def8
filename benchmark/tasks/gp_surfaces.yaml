extends: sawtooth
common:
  all: {training_context: [1, 60], points_per_unit: 32, levels: 5}
  atnp: {length_scale: 0.5}

budgets:
  smoke:
    all: {training_context: [1, 8], points_per_unit: 2, levels: 2}
  standard:
    all: {steps: 8000, points_per_unit: 7, levels: 3, channels: 16}
