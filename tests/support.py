import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import forking
import numpy as np
import pytest

from benchmark.checks.miniatures import SmallMethod
from benchmark.config import catalog
from benchmark.config.settings import resolve
from benchmark.paths import SOURCE_ROOT
from benchmark.runner.execute import execute
from benchmark.store import records
from benchmark.store.runs import Run
from benchmark.workflow.plan import make_plan

RL_TASKS = [task for task in catalog.task_names() if catalog.package_for(task) == catalog.AGENTS]
SUPERVISED_TASKS = [task for task in catalog.task_names() if task not in RL_TASKS]
AWKWARD = r"a|b *c* <i> 50% & $x_1^2$ \input{x} #~ [d](e)"
NPSUITE = [sys.executable, "-m", "benchmark"]
GUIDE = re.findall(
    r"```(\w+)\n(.*?)```",
    (SOURCE_ROOT / "docs/guide/add-a-method.md").read_text("utf-8"),
    re.DOTALL,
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


def manifest_of(name, options):
    """An experiment's rows, with their runs."""
    return make_plan(options, [name]).manifest(name)


def finished(run, **options):
    (record,) = execute([run], "cpu", **options)
    return record


def jobs_in(output):
    """Snakemake's jobs, as in ["cnp:0", "moenp_table1", "score np:1"]. Training implies scoring."""
    found = re.findall(r"rule (train|score):\n.*?method=(\w+), seed=(\d+)", output, re.DOTALL)
    trained = [f"{method}:{seed}" for rule, method, seed in found if rule == "train"]
    scored = Counter(f"{method}:{seed}" for rule, method, seed in found if rule == "score")
    only_scored = [f"score {run}" for run in (scored - Counter(trained)).elements()]
    return sorted(trained + only_scored + re.findall(r"rule render_(\w+):", output))


def score_of(record, metric="mse"):
    """The first score of a metric, in a record or in the path of one."""
    record = records.read_at(record, "") if isinstance(record, Path) else record
    rows = records.rows_of(record.tables[records.METRICS])
    return next(float(row["value"]) for row in rows if row["metric"] == metric)


@dataclass
class Checkout:
    root: Path

    @classmethod
    def copy_to(cls, root):
        for package in ("benchmark", "baselines", "npsuite"):
            shutil.copytree(SOURCE_ROOT / package, root / package, symlinks=True)
        shutil.rmtree(root / "benchmark/tuned/smoke", ignore_errors=True)
        for name in ("Snakefile", "profiles"):
            shutil.copy(SOURCE_ROOT / name, root / name, follow_symlinks=False)
        return cls(root)

    def call(self, command, succeeds=True):
        status, output = forking.run(command, self.root)
        assert (status == 0) == succeeds, output
        return output

    def npsuite(self, *words, succeeds=True):
        return self.call([*NPSUITE, *words], succeeds)

    def snakemake(self, *words, succeeds=True):
        return self.call([sys.executable, "-m", "snakemake", *words], succeeds)

    def made(self, *words):
        """What `npsuite make` prints, and then what Snakemake has logged."""
        output = self.npsuite("make", *words)
        return output + max(self.root.glob(".snakemake/log/*.log")).read_text()

    def scheduled(self, *words):
        return jobs_in(self.snakemake("--dry-run", *words))

    def python(self, script, *words, succeeds=True):
        return self.call([sys.executable, "-c", script, *words], succeeds)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def records(self, subfolder="smoke"):
        return sorted(self.root.glob(f"results/{subfolder}/runs/*/*/*/record.json"))
