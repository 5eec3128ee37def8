extends: gp_curves
budgets:
  smoke:
    all: {timed_contexts: [10, 30], timed_seconds: 0}

departures: []
