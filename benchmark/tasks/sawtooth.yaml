extends: _benchmarks
common:
  all: {follows_context: true}
  atnp: {length_scale: 0.1}

budgets:
  smoke:
    all: {test_tasks: 4, targets: 8}
  standard:
    all: {steps: 12000, channels: 32}
  paper:
    all: {steps: 102400, lr: 0.0003}

tuning:
  where: {test: in range}
  settings: {test_tasks: 512}

departures:
  - A context has at least one point. In the source it may be empty.
  - The last weights are scored. The source keeps those that do best on validation tasks.
  - At the standard budget TE-TNP has 4 heads, tokens of 64 and a pair network of width 16. Its own sizes cost nine times what TNP does.
  - At the standard budget the U-Net has 32 channels in 1-D, and 16 on a coarser grid in 2-D. The source's has 64.
  - The joint score is of the first 50 targets.
