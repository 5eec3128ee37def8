import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from benchmark import catalog
from benchmark.contracts import Batch, Points, Shapes
from benchmark.paths import SOURCE_ROOT
from benchmark.resolving import resolve
from benchmark.running.replay import Generated
from benchmark.running.runner import execute
from benchmark.running.seeding import generator, global_stream

SUPERVISED_TASKS = [task for task in catalog.task_names() if not catalog.is_rl(task)]
RL_TASKS = [task for task in catalog.task_names() if catalog.is_rl(task)]
SHAPES = Shapes(x=3, y=2)
SIZES = ("width", "encoder_width", "latent_size", "token_size", "channels")
SMALL = {"heads": 2, "layers": 2, "levels": 2, "points_per_unit": 8, "extent": 5}
NPSUITE = [sys.executable, "-m", "benchmark"]


def available(name, task=None):
    method = catalog.method_class(name, task)
    if missing := catalog.missing_packages(method):
        pytest.skip(f"needs {missing}")
    return method


def shapes_for(name):
    """Several inputs, unless the method takes only one."""
    return Shapes(x=1, y=2) if available(name).objection(Generated(SHAPES)) else SHAPES


def small_settings(name, size=8, **settings):
    model = catalog.settings_class(available(name), settings.get("expert"))
    small = SMALL | dict.fromkeys(SIZES, size)
    return model(**{k: v for k, v in small.items() if k in model.model_fields} | settings)


def make_method(name, shapes=None, **settings):
    """A small method in float64."""
    with global_stream("test"):
        made = available(name)(small_settings(name, **settings), shapes or shapes_for(name))
    return reseeded(made.double())


def reseeded(method):
    method.noise = generator("test", "noise")
    return method


def make_points(tasks=3, count=12, seed=0, inputs=SHAPES.x):
    values = torch.randn(tasks, count, 5, generator=generator("points", seed), dtype=torch.float64)
    return Points.of(values[..., :inputs], values[..., 3:])


def make_batch(points=None, context=5):
    return Batch.split(points or make_points(), (context, context), generator("split"))


def random_images(count, side, channels):
    return np.random.default_rng(0).integers(
        256, size=(count, side, side, channels), dtype=np.uint8
    )


def binary_batch(images):
    """CIFAR-10's binary format: a label, then all the red, green and blue of an image."""
    return b"".join(b"\7" + image.transpose(2, 0, 1).tobytes() for image in images)


def smoke_run(method="cnp", seed=0, task="acrobot", **settings):
    return resolve(task, method, "smoke", settings).run(seed)


def finished(run, **options):
    (record,) = execute([run], "cpu", **options)
    return record


@dataclass
class Checkout:
    root: Path

    @classmethod
    def copy_to(cls, root):
        for package in ("benchmark", "baselines"):
            shutil.copytree(SOURCE_ROOT / package, root / package, symlinks=True)
        shutil.rmtree(root / "benchmark/tuned/smoke", ignore_errors=True)
        for name in ("Snakefile", "profiles"):
            shutil.copy(SOURCE_ROOT / name, root / name, follow_symlinks=False)
        return cls(root)

    def call(self, command, succeeds=True):
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=240)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def npsuite(self, *words, succeeds=True):
        return self.call([*NPSUITE, *words], succeeds)

    def snakemake(self, *words, succeeds=True):
        return self.call([sys.executable, "-m", "snakemake", *words], succeeds)

    def scheduled(self, *words):
        """What a dry run would do, as a sorted list such as ["cnp:0", "moenp_table1"]."""
        output = self.snakemake("--dry-run", *words)
        runs = re.findall(r"wildcards: .*method=(\w+), seeds?=([\d,]*\d)", output)
        return sorted([":".join(run) for run in runs] + re.findall(r"rule render_(\w+):", output))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def records(self, shelf="smoke"):
        return sorted(self.root.glob(f"results/{shelf}/runs/*/*/*/record.json"))


class Operations(TorchDispatchMode):
    """Lists each operation with its tensors' shapes and its other arguments."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tags = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        if operation is torch.ops.aten.index.Tensor:  # dynamic only with a boolean index
            assert all(index is None or index.dtype != torch.bool for index in args[1])
        else:
            assert not tags & set(operation.tags), f"{operation} reads a tensor on the host"
        assert operation is not torch.ops.aten.lift_fresh.default, "a copy from the host"
        plain = [
            a.shape if isinstance(a, torch.Tensor) else repr(a) for a in args if type(a) is not list
        ]
        if operation.namespace == "aten":
            self.seen.append((operation, plain))
        return operation(*args, **(kwargs or {}))
