import re
import sys
import tomllib

from benchmark.config.sources import _read
from benchmark.paths import PROJECT, SOURCE_ROOT

DISTRIBUTIONS = {"PIL": "pillow", "yaml": "pyyaml", "pydantic_core": "pydantic"}
OPTIONAL = {"learn2learn", "neuralprocesses"}


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((SOURCE_ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"\w+", each)[0] for each in project["dependencies"]}
    imported = {
        name.partition(".")[0]
        for package in PROJECT
        for path in (SOURCE_ROOT / package).rglob("*.py")
        for name in _read(path.read_bytes(), package)[1]
    }
    foreign = imported - {*sys.stdlib_module_names, *PROJECT, *OPTIONAL}
    assert {DISTRIBUTIONS.get(name, name) for name in foreign} <= declared
