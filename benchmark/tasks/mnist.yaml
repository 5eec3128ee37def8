extends: _images
common:
  all:
    training_images: 59500
    validation_images: 500
    test_contexts: [10, 100, 200, 500]
    example_contexts: [10, 100, 500]
budgets:
  paper:
    all: {test_images: 10000, points: 784, training_context: [1, 783]}
