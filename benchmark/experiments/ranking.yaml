title: "The ranking"
caption: >-
  Methods are ranked by log-likelihood: on the leaderboard's RBF curves, on sawtooth waves and surfaces
  in range, and on MNIST. Costs are those of the leaderboard's models: the FLOPs of all their training,
  and the time to predict 100 points from 30. Faster and better names the fastest method that predicts
  in less time and scores significantly better on the curves.
aliases: [benchmarks]

ranking:
  of:
    Curves: leaderboard
    Sawtooth: sawtooth_benchmark
    Surfaces: surface_benchmark
    Images: image_benchmark
  costs: prediction_cost
  context: 30

caveats:
  - Only the curves have their source's number of steps. The other benchmarks favour methods that learn quickly.
  - On the curves, floors on σ differ as they do in the sources, and cap the older methods' scores.
  - A method whose seeds differ widely is beaten by few, so it can rank above one with a better mean.
  - ATNP leads on surfaces because its GP has their true kernel, and MoE-NP's score on MNIST comes from its black pixels.
