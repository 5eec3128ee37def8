"""A control: doing nothing, which costs no energy and so can beat a policy that flails."""

from benchmark.rl_contracts import Agent, Policy, Transitions


class ZeroAction(Agent):
    label = "Zero action"

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        return lambda state: state.new_zeros(*state.shape[:-1], self.spaces.action)
