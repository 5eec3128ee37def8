"""Each folder imports only from those below it."""

import pytest

from benchmark.config.settings import REFEREE
from benchmark.contracts import Task
from benchmark.keys.modules import imported_by, parsed
from benchmark.paths import PACKAGE
from benchmark.rl_contracts import RLTask
from benchmark.tasks.own_table import OwnTable
from benchmark.tasks.timed_curves import TimedCurves

LAYERS = [
    ["__main__"],
    ["cli", "trained"],
    ["checks", "models", "speed", "workflow"],
    ["report", "runner"],
    ["store"],
    ["score"],
    ["train"],
    ["config"],
    ["tasks"],
    ["keys", "outputs", "rl_contracts"],
    ["contracts", "files"],
    ["__init__", "errors", "paths", "spreadsheets", "version"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


@pytest.mark.parametrize("layer", DEPTH)
def test_a_folder_imports_only_from_those_below_it(layer):
    files = [path for path in FILES if path.parts[0].removesuffix(".py") == layer]
    assert files
    for path in files:
        _, imports = parsed(
            (PACKAGE / path).read_bytes(), ".".join(["benchmark", *path.parts[:-1]])
        )
        used = {name.split(".")[1] for name in imports if name.startswith("benchmark.")}
        assert all(DEPTH[other] > DEPTH[layer] for other in used - {layer}), path


def test_every_file_has_a_layer():
    assert {path.parts[0].removesuffix(".py") for path in FILES} == DEPTH.keys()


def test_all_that_trains_or_scores_is_hashed():
    kinds = [Task.task_kind, RLTask.task_kind, OwnTable.task_kind, TimedCurves.task_kind]
    names = [each.partition(":")[0] for kind in kinds for each in (kind.trainer, kind.scorer)]
    hashed = {module.path for module in imported_by(REFEREE + names).values()}
    assert {*PACKAGE.glob("train/*.py"), *PACKAGE.glob("score/*.py")} <= hashed
