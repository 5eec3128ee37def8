import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from benchmark.checks.miniatures import SmallMethod
from benchmark.config import catalog
from benchmark.config.resolving import resolve
from benchmark.execution.runner import execute
from benchmark.paths import SOURCE_ROOT
from benchmark.store.runs import Run

SUPERVISED_TASKS = [task for task in catalog.task_names() if not catalog.is_rl(task)]
RL_TASKS = [task for task in catalog.task_names() if catalog.is_rl(task)]
AWKWARD = r"a|b *c* <i> 50% & $x_1^2$ \input{x} #~ [d](e)"
NPSUITE = [sys.executable, "-m", "benchmark"]
GUIDE = re.findall(
    r"```(\w+)\n(.*?)```", (SOURCE_ROOT / "docs/extending.md").read_text("utf-8"), re.DOTALL
)
GUIDE_FILES = {name[1]: text for _, text in GUIDE if (name := re.match(r"# (plugins/\S+)\n", text))}


def available(name, task=None):
    method = catalog.method_class(name, task)
    if missing := catalog.missing_packages(method):
        pytest.skip(f"needs {missing}")
    return method


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}")


def make_method(name, shapes=None, **settings):
    """A small method in float64."""
    return SmallMethod(available(name), settings).made(shapes)


def random_images(count, side, channels):
    return np.random.default_rng(0).integers(
        256, size=(count, side, side, channels), dtype=np.uint8
    )


def binary_batch(images):
    """CIFAR-10's binary format: a label, then all the red, green and blue of an image."""
    return b"".join(b"\7" + image.transpose(2, 0, 1).tobytes() for image in images)


def smoke_run(method="cnp", seed=0, task="acrobot", **settings):
    return Run(cell=resolve(task, method, "smoke", settings), seed=seed)


def write(folder, files):
    """A user's folder with these files."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Checkout(folder)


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
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=600)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def npsuite(self, *words, succeeds=True):
        return self.call([*NPSUITE, *words], succeeds)

    def snakemake(self, *words, succeeds=True):
        return self.call([sys.executable, "-m", "snakemake", *words], succeeds)

    def scheduled(self, *words):
        """What a dry run would do, as a sorted list such as ["cnp:0", "moenp_table1"]."""
        output = self.snakemake("--dry-run", *words)
        runs = re.findall(r"wildcards: .*method=(\w+), seeds?=([\d_]+)", output)
        return sorted([":".join(run) for run in runs] + re.findall(r"rule render_(\w+):", output))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def records(self, subfolder="smoke"):
        return sorted(self.root.glob(f"results/{subfolder}/runs/*/*/*/record.json"))
