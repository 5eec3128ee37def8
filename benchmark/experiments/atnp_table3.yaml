title: "ATNP, Table 3: image completion, early in training"
caption: >-
  Error over all pixels of held-out images, given 100 random ones, averaged over the first 1,000
  steps: the window of Table 2, fixed in advance. ATNP has an ANP expert. CIFAR-10 is not in the
  paper; its standard budget uses only the first 4,000 training images. The paper's formula is a mean
  squared error, but its values on MNIST exceed that of an all-black image, so they are set beside
  both MSE and RMSE.
group: atnp

task: {MNIST: mnist, CelebA: celeba, CIFAR-10 (extra): cifar10}
methods: [atnp, anp, cnp]
seeds: 3
common:
  all:
    scores_per_decade: 3
    # As on the curves. Larger initial weights would inflate the networks' errors in the first steps.
    init_gain: 1
    centred: false
    latent_size: 128
    training_context: [1, 200]
    points: 256
    test_contexts: [100]
    test_orders: [random]
    example_contexts: [100]
    example_images: 1
budgets:
  smoke:
    all: {scores_per_decade: 1, training_context: [1, 16], points: 32}
  standard: # ATNP and ANP have no trials, so CNP goes without its tuned rate too
    all: {lr: 0.001, steps: 1000, batch_size: 8, test_images: 32, depth: 2}
  paper:
    all: {lr: 0.0001, steps: 100000, batch_size: 16, test_images: 500, depth: 2, encoder_depth: 3}
by: [window]
windows: [100, 1000]

columns:
  - {metric: mse, heading: MSE, decimals: 4, best: lowest, where: &fixed {window: 1000}}
  - {metric: rmse, heading: RMSE, decimals: 4, where: *fixed}
  - {metric: mse, heading: MSE to step 100, decimals: 4, where: {window: 100}}

# The paper's numbers, not ours: ATNP, Table 3, the means of "L2".
paper:
  - {variant: MNIST, method: atnp, metric: mse, mean: 0.1849, where: *fixed}
  - {variant: MNIST, method: anp, metric: mse, mean: 0.1955, where: *fixed}
  - {variant: MNIST, method: cnp, metric: mse, mean: 0.2171, where: *fixed}
  - {variant: CelebA, method: atnp, metric: mse, mean: 0.132, where: *fixed}
  - {variant: CelebA, method: anp, metric: mse, mean: 0.1844, where: *fixed}
  - {variant: CelebA, method: cnp, metric: mse, mean: 0.2143, where: *fixed}
  - {variant: MNIST, method: atnp, metric: rmse, mean: 0.1849, where: *fixed}
  - {variant: MNIST, method: anp, metric: rmse, mean: 0.1955, where: *fixed}
  - {variant: MNIST, method: cnp, metric: rmse, mean: 0.2171, where: *fixed}
  - {variant: CelebA, method: atnp, metric: rmse, mean: 0.132, where: *fixed}
  - {variant: CelebA, method: anp, metric: rmse, mean: 0.1844, where: *fixed}
  - {variant: CelebA, method: cnp, metric: rmse, mean: 0.2143, where: *fixed}

departures:
  - The paper averages until the gate converges. Our window is the first 1,000 steps.

caveats:
  - ATNP's lead is its GP's, and is there before any training.
  - CelebA cannot be passed on, so its rows are not run until you supply it.

claims:
  - says: Early in training, ATNP completes MNIST's digits better than ANP and CNP.
    section: "5.2"
    of: {method: atnp, metric: mse, window: 1000, variant: MNIST}
    below: &others {method: [anp, cnp]}
  - says: Early in training, ATNP completes CelebA's faces better than ANP and CNP.
    section: "5.2"
    of: {method: atnp, metric: mse, window: 1000, variant: CelebA}
    below: *others
