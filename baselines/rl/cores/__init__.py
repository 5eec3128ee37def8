"""What several agents share: one soft actor-critic, and one trust-region meta-learner."""
