"""ATNP, trained on the targets alone, as the transformer neural processes are.

The paper's Eq. 6 also scores the context, which ATNP's GP learns to memorise in a long run.
"""

from baselines.atnp import ATNP, ATNPSettings


class ATNPTargetsSettings(ATNPSettings):
    loss_on_context: bool = False
    """Whether the loss covers the context points too."""


class ATNPTargets(ATNP):
    settings: ATNPTargetsSettings
    label = "ATNP (targets alone)"
