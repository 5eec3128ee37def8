import re
import sys
import tomllib

import pytest
from ruamel.yaml import YAML
from support import Checkout
from typer.testing import CliRunner

import npsuite
from benchmark.cli.app import app
from benchmark.config.options import Options, parse
from benchmark.keys.modules import parsed
from benchmark.paths import PROJECT, SOURCE_ROOT

DISTRIBUTIONS = {"PIL": "pillow", "bs4": "beautifulsoup4", "pydantic_core": "pydantic"}
OPTIONAL = {"learn2learn", "neuralprocesses"}


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((SOURCE_ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"\w+", each)[0] for each in project["dependencies"]}
    imported = {
        name.partition(".")[0]
        for package in PROJECT
        for path in (SOURCE_ROOT / package).rglob("*.py")
        for name in parsed(path.read_bytes(), package)[1]
    }
    foreign = imported - {*sys.stdlib_module_names, *PROJECT, *OPTIONAL}
    assert {DISTRIBUTIONS.get(name, name) for name in foreign} <= declared


def test_the_version_is_the_same_everywhere():
    citation = YAML(typ="safe").load((SOURCE_ROOT / "CITATION.cff").read_text())
    printed = CliRunner().invoke(app, ["--version"]).output
    assert printed == f"npsuite {citation['version']}\n" == f"npsuite {npsuite.__version__}\n"


@pytest.mark.slow
def test_the_catalogs_snakefile_and_config_are_the_workflow_and_its_defaults(folder):
    config = SOURCE_ROOT / "config/config.yaml"
    assert parse({}, [config]) == Options(settings_files=[str(config)])
    snakefile = str(SOURCE_ROOT / "workflow/Snakefile")
    words = ["--snakefile", snakefile, "--cores", "1", "--configfile", str(config)]
    assert "moenp_table1" in Checkout(folder).snakemake("help", *words)
