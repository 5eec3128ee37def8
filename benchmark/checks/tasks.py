"""What holds for every supervised task."""

import torch
from torch import Tensor

from baselines.cnp import CNP, CNPSettings
from benchmark.contracts import Task
from benchmark.errors import warn
from benchmark.runner.scales import problem_of_scale
from benchmark.score.supervised import Scorer
from benchmark.train.data_checks import BatchInspector, checked
from benchmark.train.seeding import generator
from benchmark.train.supervised import Trainer

BATCHES = 50


def first_points(task: Task, seed: int) -> list[Tensor]:
    batch = task.sampler(generator("batches", seed))()
    held_out = next(task.evaluations(generator("held out", seed))).points
    return [points.pairs.nan_to_num() for points in (batch.target, held_out)]


def check_every_real_point_is_finite(task: Task) -> None:
    name, draw = type(task).__name__, task.sampler(generator("batches"))
    for _ in range(BATCHES):
        BatchInspector(name, "cpu").checked(draw())
    for evaluation in task.evaluations(generator("held out")):
        checked(evaluation, name)
    if problem := problem_of_scale(task, name):
        warn(problem)


def check_a_batch_is_split_into_context_and_held_out_points(task: Task) -> None:
    draw = task.sampler(generator("batches"))
    for batch in (draw() for _ in range(10)):
        context, target, held_out = (
            p.pairs[0][p.mask[0] == 1].nan_to_num() for p in vars(batch).values()
        )
        assert torch.equal(torch.cat([context, held_out]), target), "make it with Batch.split"


def check_batches_have_fixed_shapes_as_declared(task: Task) -> None:
    draw = task.sampler(generator("batches"))
    batches = [draw() for _ in range(10)]
    shapes = {tuple(points.x.shape for points in vars(batch).values()) for batch in batches}
    assert len(shapes) == 1, "their shapes vary; let masks carry the numbers of points"
    for points in (batches[0].target, next(task.evaluations(generator("held out"))).points):
        found = points.x.shape[2:], points.y.shape[2:]
        assert found == ((task.shapes.x,), (task.shapes.y,)), f"x and y have sizes {found}"


def check_it_draws_only_from_the_generators_that_it_is_given(task: Task) -> None:
    first, again, other = (first_points(task, seed) for seed in (0, 0, 1))
    assert all(map(torch.equal, first, again)), "one seed gives different data"
    assert not any(map(torch.equal, first, other)), "two seeds give the same data"


def check_training_reads_none_of_its_scoring_settings(task: Task) -> None:
    blank = type(task)(task.settings.model_copy(update=dict.fromkeys(task.scoring_settings)))
    first, second = (each.sampler(generator("batches"))().target for each in (task, blank))
    is_equal = torch.equal(first.pairs.nan_to_num(), second.pairs.nan_to_num())
    assert is_equal, "its batches depend on one of its `scoring_settings`"


def check_a_cnp_can_be_trained_and_scored_on_it(task: Task) -> None:
    trainer = Trainer(task, CNP, CNPSettings(), (type(task).__name__, 0))
    scorer = Scorer(task, trainer.method, trainer.stream)
    values = [trainer.update().item(), *(row["value"] for row in scorer.scores(limit=2))]
    scorer.example()
    assert len(values) > 1, "it has no evaluations"
    assert torch.tensor(values).isfinite().all(), "a loss or a score is not finite"
