extends: _images
common:
  all: {training_images: 162770} # the official training split, which the validation split follows
budgets:
  paper:
    all: {validation_images: 19867, test_images: 19962, points: 1024, training_context: [1, 1023]}
