extends: mnist
