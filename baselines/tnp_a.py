"""Transformer neural process, autoregressive form (TNP-A). Nguyen and Grover, ICML 2022."""

import torch
from torch import Tensor
from torch.distributions import Distribution

from baselines.tnp import TNP
from benchmark.contracts import Batch, Points


class TNPA(TNP):
    """TNP-D's networks, trained on the joint density. One target alone is predicted as there."""

    label = "TNP-A"

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return -query.mean(self.predict_in_turn(batch.context, query).log_prob(query.y)).mean()

    def predict_in_turn(self, context: Points, target: Points) -> Distribution:
        """The tokens are the context, each target with its label, and each target again blank."""
        earlier = target.mask.new_ones(target.slots, target.slots)
        sees_targets = torch.cat(
            [
                earlier.new_zeros(context.slots, target.slots),
                earlier.tril(),  # a labelled target sees itself too
                earlier.tril(diagonal=-1),
            ]
        )
        sees_context = context.mask.unsqueeze(1).expand(-1, len(sees_targets), -1)
        sees = torch.cat([sees_context, sees_targets * target.mask.unsqueeze(1)], dim=-1)
        labelled = torch.cat([context.pairs, target.pairs], dim=1)
        return self.density(self.encode(labelled, target.x, sees))
