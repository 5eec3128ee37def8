"""Comparisons on one CPU thread. Most updates are on 16 Acrobot tasks of 100 points."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from gymnasium.envs.classic_control import AcrobotEnv

from benchmark.config.rows import cell_in
from benchmark.config.settings import resolve
from benchmark.contracts import Batch
from benchmark.speed.floor import over_floor
from benchmark.speed.timing import Result, Work, duration, faster, side_by_side, skipped
from benchmark.tasks.acrobot import EPISODE_STEPS, TRAINING_EPISODES, Acrobot, AcrobotSettings
from benchmark.train.building import build
from benchmark.train.seeding import generator
from benchmark.train.supervised import Trainer, unpadded

WIDE_ENCODER = {"encoder_width": 128, "encoder_depth": 3, "latent_size": 32}


class Update:
    """A method's update on one fixed batch."""

    def __init__(self, method: str, context: int = 50, **settings: Any) -> None:
        sizes = {"points": 100, "training_context": (context, context), "training_tasks": 16}
        cell = resolve("acrobot", method, overrides=sizes | {"lr": 1e-4} | settings)
        self.trainer = Trainer(*build(cell), ("speed", 0))
        self.batch = unpadded(self.trainer.draw_batch())

    def __call__(self) -> None:
        self.trainer.method.update(self.batch, self.trainer.optimizer)


def results() -> Iterator[Result]:
    yield maml(width=128, context=50, target=2)
    yield maml(width=40, context=10, target=8)
    yield neural_process("cnp", WIDE_ENCODER, {"dim_embedding": 32, "num_enc_layers": 3})
    yield neural_process(
        "anp",
        WIDE_ENCODER | {"encoder_depth": 2, "pooled_depth": 1},
        {"attention": True, "dim_embedding": 128, "num_enc_layers": 1, "dim_lv": 32},
    )
    for method in ("cnp", "np", "moe_np"):
        for sizes, settings in (("encoder of 3 × 128", WIDE_ENCODER), ("Table 1's networks", {})):
            update = Update(method, 50, **settings)
            yield over_floor(f"{update.trainer.method.label} update, {sizes}", update)
    yield from map(on_the_gp_benchmark, ("tnp", "anp", "convcnp"))
    yield acrobot()
    yield command("Dry run of `all`, in an empty folder", "5 s", "make", "all", "--dry-run")
    yield command("`npsuite --help`", "0.5 s", "--help")


def on_the_gp_benchmark(method: str) -> Result:
    """An update on a batch of the benchmark's mean sizes: 24 context points, and 14 targets."""
    cell = cell_in("gp_benchmark", method, "standard", None, {})
    sizes = {"training_context": (24, 24), "points": 38, "fewest_targets": 14}
    trainer = Trainer(*build(cell.but(task_settings=cell.task_settings | sizes)), ("speed", 0))
    update = partial(trainer.method.update, unpadded(trainer.draw_batch()), trainer.optimizer)
    return over_floor(f"{cell.label} update, GP benchmark", update, target=None)


def maml(width: int, context: int, target: float) -> Result:
    work = f"MAML update, width {width}, {context} context points"
    if not find_spec("learn2learn"):
        return skipped(work, "learn2learn")
    settings: dict[str, Any] = {"width": width, "inner_steps": 1}
    updates = (Update(name, context, **settings) for name in ("maml", "maml_learn2learn"))
    ours, theirs = side_by_side(*updates)
    return faster(work, ours, "learn2learn", theirs, target)


def neural_process(method: str, sizes: dict[str, Any], their_sizes: dict[str, Any]) -> Result:
    update = Update(method, 50, **sizes)
    work = f"{update.trainer.method.label} update"
    if not find_spec("neuralprocesses"):
        return skipped(work, "neuralprocesses")
    rival, their_size = neuralprocesses_update(update.batch, their_sizes)
    our_size = sum(parameter.numel() for parameter in update.trainer.method.parameters())
    ours, theirs = side_by_side(update, rival)
    name = f"neuralprocesses ({their_size:,} parameters)"
    return faster(f"{work} ({our_size:,} parameters)", ours, name, theirs, 1.5)


def neuralprocesses_update(batch: Batch, sizes: dict[str, Any]) -> tuple[Work, int]:
    import neuralprocesses.torch as nps

    model = nps.construct_gnp(
        dim_x=7, dim_y=6, num_dec_layers=3, width=128, likelihood="het", **sizes
    )
    objective = nps.elbo if "dim_lv" in sizes else nps.loglik
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True)
    data = [
        t.mT.contiguous() for points in (batch.context, batch.target) for t in (points.x, points.y)
    ]

    def update() -> None:
        optimizer.zero_grad()
        (-objective(model, *data, normalise=True, dtype_lik=torch.float32).mean()).backward()
        optimizer.step()

    return update, sum(parameter.numel() for parameter in model.parameters())


def acrobot() -> Result:
    task, env, noise = Acrobot(AcrobotSettings()), AcrobotEnv(), generator("speed")
    tasks = task.settings.training_tasks

    def episode() -> None:
        env.reset(seed=0)
        for action in torch.randint(3, (EPISODE_STEPS,), generator=noise).tolist():
            env.step(action)

    pool, one = side_by_side(lambda: task.transitions(tasks, TRAINING_EPISODES, noise), episode)
    ours = pool / (tasks * TRAINING_EPISODES * EPISODE_STEPS)
    return faster("Acrobot transition", ours, "gymnasium", one / EPISODE_STEPS, 150)


def command(work: str, target: str, *words: str) -> Result:
    def call() -> None:
        with tempfile.TemporaryDirectory() as folder:
            npsuite = [sys.executable, "-m", "benchmark", *words]
            subprocess.run(npsuite, cwd=folder, check=True, capture_output=True)

    (seconds,) = side_by_side(call, rounds=3)
    return Result(work, duration(seconds), "", "", target)
