extends: _images
budgets:
  standard: # the first 4,000 training images, and no others
    all: {training_images: 3000, validation_images: 500, test_images: 500, official_test: false}
  paper: # the official splits, with validation images taken from the training one
    all:
      training_images: 49500
      validation_images: 500
      test_images: 10000
      points: 1024
      training_context: [1, 1023]
