"""Each folder imports only from those below it."""

import pytest

from benchmark.config.resolving import REFEREE
from benchmark.config.sources import _read, imported_by, module_named
from benchmark.paths import PACKAGE

LAYERS = [
    ["__main__"],
    ["cli", "trained"],
    ["commands"],
    ["checks", "models", "speed", "workflow"],
    ["planning"],
    ["rendering"],
    ["analysis"],
    ["execution"],
    ["store"],
    ["running"],
    ["config"],
    ["tasks"],
    ["datasets", "environments", "tabular"],
    ["rl_contracts"],
    ["contracts", "files"],
    ["__init__", "errors", "paths", "version"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


@pytest.mark.parametrize("layer", DEPTH)
def test_a_folder_imports_only_from_those_below_it(layer):
    files = [path for path in FILES if path.parts[0].removesuffix(".py") == layer]
    assert files
    for path in files:
        _, imports = _read((PACKAGE / path).read_bytes(), ".".join(["benchmark", *path.parts[:-1]]))
        used = {name.split(".")[1] for name in imports if name.startswith("benchmark.")}
        assert all(DEPTH[other] > DEPTH[layer] for other in used - {layer}), path


def test_every_file_has_a_layer():
    assert {path.parts[0].removesuffix(".py") for path in FILES} == DEPTH.keys()


def test_all_of_running_is_hashed_and_nothing_that_only_stores_results():
    hashed = {module.path for module in imported_by(REFEREE, module_named).values()}
    assert set((PACKAGE / "running").rglob("*.py")) <= hashed
    assert not {"store", "execution", "config"} & {path.parent.name for path in hashed}
