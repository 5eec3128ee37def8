# Yours to edit and keep. To run it: npsuite make growth
format: 1
table:
  file: growth.csv
  group: plant
  x: [day]
  y: [height]
  forecast: false
methods: [context_mean]
seeds: 1
