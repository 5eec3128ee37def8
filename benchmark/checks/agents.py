"""What holds for every agent that trains."""

import copy

import torch
from torch import Tensor
from torch.testing import assert_close

from benchmark.checks import NotApplicableError
from benchmark.checks.inspection import assert_capturable, assert_imports_only_contracts
from benchmark.checks.miniatures import SPACES, SmallAgent, random_transitions
from benchmark.rl_contracts import Agent, Transitions
from benchmark.score.rl import joined
from benchmark.train.rl import RLTrainer
from benchmark.train.seeding import testing


def advanced(trainer: RLTrainer, times: int = 6) -> RLTrainer:
    for _ in range(times):
        trainer.advance()
    return trainer


def weights(trainer: RLTrainer) -> dict[str, Tensor]:
    return copy.deepcopy(dict(trainer.method.named_parameters()))


def actions(agent: Agent, context: Transitions) -> Tensor:
    with testing(agent, ("test", 0)):
        return agent.policy(context, exploring=False)(random_transitions(3, 1, seed=9).state)


def check_it_acts_without_a_context(small: SmallAgent) -> None:
    found = actions(small.trainer().method, random_transitions(3, 0, 0))
    assert found.shape == (3, 1, SPACES.action), f"its actions have shape {tuple(found.shape)}"
    assert found.isfinite().all(), "an action is not finite"


def check_it_uses_its_context(small: SmallAgent) -> None:
    agent = small.trainer().method
    first, second = (actions(agent, random_transitions(3, 2, 8, seed=seed)) for seed in (0, 1))
    assert not torch.equal(first, second), "two contexts give the same actions"


def check_a_task_does_not_learn_from_the_contexts_of_others(small: SmallAgent) -> None:
    agent, context = small.trainer().method, random_transitions(3, 2, 8)
    expected = actions(agent, context)[0]
    context.rows[1:] = random_transitions(2, 2, 8, seed=1).rows
    assert_close(actions(agent, context)[0], expected, rtol=0, atol=1e-8)


def check_padding_a_context_changes_nothing(small: SmallAgent) -> None:
    agent, context = small.trainer().method, random_transitions(3, 4, 5)
    padded = joined(context, random_transitions(3, 1, 8))[:, :4]
    assert_close(actions(agent, padded), actions(agent, context), rtol=1e-3, atol=1e-7)


def check_collecting_and_acting_leave_the_weights_unchanged(small: SmallAgent) -> None:
    trainer = small.trainer()
    before = weights(trainer)
    trainer.collect()
    actions(trainer.method, random_transitions(3, 2, 8))
    assert_close(weights(trainer), before, rtol=0, atol=0)


def check_every_parameter_is_trained(small: SmallAgent) -> None:
    trainer = small.trainer()
    before, after = weights(trainer), weights(advanced(trainer))
    for name, values in before.items():
        assert not torch.equal(values, after[name]), f"{name} does not change"


def check_the_seed_alone_decides_training(small: SmallAgent) -> None:
    first = advanced(small.trainer()).losses
    state = torch.manual_seed(123).get_state()
    assert advanced(small.trainer()).losses == first, "draw random numbers from self.noise"
    assert torch.equal(torch.get_rng_state(), state), "draw random numbers from self.noise"
    assert advanced(small.trainer(seed=1)).losses != first, "two seeds train alike"


def check_saved_state_holds_all_that_training_needs(small: SmallAgent) -> None:
    expected = weights(advanced(small.trainer()))
    for pause in (1, 2):  # before an update, and after
        resumed = small.trainer()
        resumed.load_state_dict(advanced(small.trainer(), pause).state_dict())
        assert_close(weights(advanced(resumed, 6 - pause)), expected, rtol=0, atol=0)


def check_its_update_can_be_captured(small: SmallAgent) -> None:
    if not small.contestant.capturable:
        raise NotApplicableError("it runs eagerly")
    trainer = advanced(small.trainer(), 2)
    buffers = list(trainer.method.buffers())
    assert_capturable(trainer.update, between=trainer.collect)
    pairs = zip(buffers, trainer.method.buffers(), strict=True)
    assert all(old is new for old, new in pairs), "a buffer must be written in place"


def check_it_imports_only_the_contracts_from_the_referee(small: SmallAgent) -> None:
    assert_imports_only_contracts(small.contestant)
