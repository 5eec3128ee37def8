"""What holds for every method. A new file in baselines/ joins these tests by itself."""

import ast
from functools import partial

import pytest
import torch
from support import (
    SUPERVISED_TASKS,
    Operations,
    available,
    make_batch,
    make_method,
    make_points,
    reseeded,
    shapes_for,
    small_settings,
)
from torch.testing import assert_close

from benchmark import catalog
from benchmark.contracts import Batch, Points
from benchmark.paths import SOURCE_ROOT
from benchmark.resolving import build, resolve
from benchmark.running.replay import Generated
from benchmark.running.scoring import Scorer, point_scores
from benchmark.running.seeding import generator
from benchmark.running.training import Trainer, unpadded

CASES = [(name, {}) for name in catalog.method_names(catalog.METHODS) if name != "oracle"] + [
    ("anp", {"self_attention": True, "importance_samples": 2, "pooled_depth": 1}),
    ("atnp", {"sparse": True, "gate": "gumbel", "expert": "anp"}),
    ("np", {"second_encoder": True, "bounded_latent_sd": True}),
    ("np", {"loss": "squared_error"}),
    ("maml", {"inner_steps": 2}),
    ("moe_np", {"stochastic_experts": False}),
    ("moe_np", {"gates_see_z": False}),
    ("moe_np", {"loss": "squared_error"}),
]
pytestmark = pytest.mark.parametrize(("name", "settings"), CASES, ids=str)


@pytest.fixture
def draw(name):
    return partial(make_points, inputs=shapes_for(name).x)


def scores(method, context, target):
    """Everything a prediction is judged by, as (tasks, points, metrics)."""
    with torch.no_grad():
        prediction = reseeded(method).eval().predict(context, target.x)
    return torch.stack(list(point_scores(prediction, target.y).values()), dim=-1)


def step(method, batch):
    optimizer = torch.optim.SGD(method.parameters(), lr=0.1)
    return method.update(batch, optimizer), list(method.parameters())


def trainer_of(name, settings, steps=3, seed=0):
    method = available(name)
    settings = small_settings(name, size=32, **settings)
    return Trainer(Generated(shapes_for(name), steps), method, settings, ("test", seed))


def trained(trainer):
    while not trainer.finished:
        trainer.advance()
    return trainer


def test_a_task_alone_and_in_a_batch_get_the_same_prediction(name, settings, draw):
    method, context, target = make_method(name, **settings), draw(), draw(seed=1)
    assert_close(scores(method, context[1:2], target[1:2]), scores(method, context, target)[1:2])


def test_a_target_does_not_depend_on_other_targets(name, settings, draw):
    method, context, target = make_method(name, **settings), draw(), draw(seed=1)
    assert_close(scores(method, context, target[:, 4:5]), scores(method, context, target)[:, 4:5])


def test_shuffling_or_padding_the_context_changes_nothing(name, settings, draw):
    method, points, target = make_method(name, **settings), draw(), draw(seed=1)
    expected = scores(method, points[:, :5], target)
    padded = Points(points.x, points.y, points.mask * (torch.arange(12) < 5))
    assert_close(scores(method, points[:, [3, 0, 4, 2, 1]], target), expected)
    assert_close(scores(method, padded, target), expected)


def test_only_the_control_ignores_its_context(name, settings, draw):
    method, target = make_method(name, **settings), draw(seed=1)
    first, second = (scores(method, draw(seed=seed), target) for seed in (2, 3))
    assert torch.equal(first, second) == (name == "blind")


def test_predicting_leaves_the_method_unchanged(name, settings, draw):
    method = make_method(name, **settings)
    scores(method, draw(), draw(seed=1))
    assert_close(method.state_dict(), make_method(name, **settings).state_dict(), rtol=0, atol=0)


def test_one_context_point_is_enough(name, settings, draw):
    method = make_method(name, **settings)
    loss, parameters = step(method, unpadded(make_batch(draw(), context=1)))
    assert all(values.isfinite().all() for values in [loss, *parameters])
    assert scores(method, draw(count=1), draw()).isfinite().all()


def test_padding_does_not_change_an_update(name, settings, draw):
    padded = Batch.split(draw(), (2, 11), generator("split"))
    assert unpadded(padded).context.slots < padded.context.slots
    assert unpadded(padded).held_out.slots < padded.held_out.slots
    steps = [step(make_method(name, **settings), batch) for batch in (padded, unpadded(padded))]
    assert_close(*steps)


def test_every_parameter_is_trained(name, settings, draw):
    before = make_method(name, **settings).named_parameters()
    _, after = step(make_method(name, **settings), make_batch(draw()))
    for (label, old), new in zip(before, after, strict=True):
        assert (new - old).abs().max() > 1e-13, label


def test_training_improves_the_score(name, settings):
    task = Generated(shapes_for(name))
    trainer = trainer_of(name, settings | {"lr": 3e-3}, steps=60)
    scorer = Scorer(task, trainer.method, ("test", 0), "test")

    def measured():
        found = {row["metric"]: row["value"] for row in scorer.scores()}
        return found.get("log_likelihood", -found["mse"]), found["mse"]

    before, first_error = measured()
    trained(trainer)
    after, error = measured()
    assert after > before + 0.1 * abs(before)
    # A method may start with a good mean, as one with a GP does, and then gain only in likelihood.
    error_of_zero = next(iter(scorer.evaluations())).points.y.square().mean()
    assert error < 0.9 * max(first_error, error_of_zero)


def test_the_seed_alone_decides_training(name, settings):
    first = trained(trainer_of(name, settings)).losses
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert trained(trainer_of(name, settings)).losses == first
    assert torch.equal(torch.get_rng_state(), state)
    assert trained(trainer_of(name, settings, seed=1)).losses != first


def test_saved_state_holds_all_that_training_needs(name, settings):
    interrupted, resumed = trainer_of(name, settings, steps=4), trainer_of(name, settings, steps=4)
    interrupted.advance()
    resumed.load_state_dict(interrupted.state_dict())
    assert trained(resumed).losses == trained(trainer_of(name, settings, steps=4)).losses


@pytest.mark.parametrize("task", SUPERVISED_TASKS)
def test_a_capturable_update_has_fixed_shapes_and_no_host_reads(name, settings, task):
    if not available(name).capturable:
        pytest.skip("runs eagerly")
    if objection := available(name).objection(build(resolve(task, "cnp", "smoke"))[0]):
        pytest.skip(objection)
    trainer = Trainer(*build(resolve(task, name, "smoke", settings)), ("test", 0))
    trainer.keeps_padding = True
    trainer.advance()
    traces = []
    for _ in range(3):
        with Operations() as operations:
            trainer.update()
        traces.append(operations.seen)
    assert traces[0] == traces[1] == traces[2] != []


def test_it_imports_only_the_contracts_from_the_referee(name, settings):
    for path in [SOURCE_ROOT / f"baselines/{name}.py", *SOURCE_ROOT.glob("baselines/blocks/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom) and "benchmark" in ast.unparse(node):
                assert getattr(node, "module", None) == "benchmark.contracts", path
