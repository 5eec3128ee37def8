"""MAML by learn2learn (Arnold et al., 2020), one task at a time: the reference for `maml`."""

import torch
from torch import Tensor

from baselines.blocks.likelihoods import squared_error
from baselines.maml import MAML
from benchmark.contracts import Points


class MAMLLearn2Learn(MAML):
    label = "MAML (learn2learn)"
    requires = ("learn2learn",)
    capturable = False

    def predict(self, context: Points, x: Tensor) -> Tensor:
        from learn2learn.algorithms import MAML as Learner  # optional, and slow to import

        meta_training = torch.is_grad_enabled()
        initial = Learner(self.network, self.settings.inner_lr, first_order=not meta_training)
        predictions = []
        for task, weights in enumerate(context.weights):
            with torch.enable_grad():
                learner = initial.clone()
                for _ in range(self.settings.inner_steps):
                    errors = squared_error(learner(context.x[task]), context.y[task])
                    learner.adapt(errors @ weights)
            predictions.append(learner(x[task]))
        return torch.stack(predictions)
