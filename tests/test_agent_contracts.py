"""What holds for every agent. A new file in baselines/rl/ joins these tests by itself."""

import ast
import copy

import pytest
import torch
from rl_support import SPACES, random_transitions, trainer_of
from support import Operations
from torch.testing import assert_close

from benchmark import catalog
from benchmark.paths import SOURCE_ROOT
from benchmark.running.rl.scoring import joined
from benchmark.running.seeding import testing as in_a_test

UNTRAINED = ("oracle", "random_policy", "zero_action")
CASES = [(name, {}) for name in catalog.method_names(catalog.AGENTS) if name not in UNTRAINED] + [
    ("moe_np", {"stochastic_experts": False}),
    ("moe_np", {"gates_see_z": False}),
]
pytestmark = pytest.mark.parametrize(("name", "settings"), CASES, ids=str)


def advanced(trainer, times=6):
    for _ in range(times):
        trainer.advance()
    return trainer


def weights(trainer):
    return copy.deepcopy(dict(trainer.method.named_parameters()))


def actions(agent, context):
    with in_a_test(agent, ("test", 0)):
        return agent.policy(context, exploring=False)(random_transitions(3, 1, seed=9).state)


def test_only_the_control_ignores_its_context(name, settings):
    agent = trainer_of(name, **settings).method
    first, second = (actions(agent, random_transitions(3, 2, 8, seed=seed)) for seed in (0, 1))
    assert first.shape == (3, 1, SPACES.action)
    assert torch.equal(first, second) == (name == "blind")


def test_a_task_does_not_learn_from_the_contexts_of_others(name, settings):
    agent, context = trainer_of(name, **settings).method, random_transitions(3, 2, 8)
    expected = actions(agent, context)[0]
    context.rows[1:] = random_transitions(2, 2, 8, seed=1).rows
    assert_close(actions(agent, context)[0], expected, rtol=0, atol=1e-8)


def test_padding_a_context_changes_nothing(name, settings):
    agent, context = trainer_of(name, **settings).method, random_transitions(3, 4, 5)
    padded = joined(context, random_transitions(3, 1, 8))[:, :4]
    assert_close(actions(agent, padded), actions(agent, context), rtol=1e-3, atol=1e-7)


def test_collecting_and_acting_leave_the_weights_unchanged(name, settings):
    trainer = trainer_of(name, **settings)
    before = weights(trainer)
    trainer.collect()
    actions(trainer.method, random_transitions(3, 2, 8))
    assert_close(weights(trainer), before, rtol=0, atol=0)


def test_every_parameter_is_trained(name, settings):
    trainer = trainer_of(name, **settings)
    before, after = weights(trainer), weights(advanced(trainer))
    assert [label for label in before if torch.equal(before[label], after[label])] == []


def test_the_seed_alone_decides_training(name, settings):
    first = advanced(trainer_of(name, **settings)).losses
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert advanced(trainer_of(name, **settings)).losses == first
    assert torch.equal(torch.get_rng_state(), state)
    assert advanced(trainer_of(name, seed=1, **settings)).losses != first


@pytest.mark.parametrize("pause", [1, 2])
def test_saved_state_holds_all_that_training_needs(name, settings, pause):
    resumed = trainer_of(name, **settings)
    resumed.load_state_dict(advanced(trainer_of(name, **settings), pause).state_dict())
    expected = weights(advanced(trainer_of(name, **settings)))
    assert_close(weights(advanced(resumed, 6 - pause)), expected, rtol=0, atol=0)


def test_a_capturable_update_has_fixed_shapes_and_storage_and_no_host_reads(name, settings):
    trainer = advanced(trainer_of(name, **settings), 2)
    if not trainer.method.capturable:
        pytest.skip("runs eagerly")
    traces = []
    for _ in range(3):
        trainer.collect()
        with Operations() as operations:
            trainer.update()
        traces.append((operations.seen, [each.data_ptr() for each in trainer.method.buffers()]))
    assert traces[0] == traces[1] == traces[2]
    assert traces[0][0]


def test_it_imports_only_the_contracts_from_the_referee(name, settings):
    folder = SOURCE_ROOT / "baselines/rl"
    for path in [folder / f"{name}.py", *folder.glob("cores/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom) and "benchmark" in ast.unparse(node):
                assert node.module in ("benchmark.contracts", "benchmark.rl_contracts"), path
