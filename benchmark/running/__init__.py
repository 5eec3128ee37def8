"""Only what decides a number: training, scoring and seeding. All of it is hashed."""
