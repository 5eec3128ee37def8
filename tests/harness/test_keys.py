import re
import tempfile
from pathlib import Path

import pytest
from support import smoke_run, write

from benchmark.config.settings import REFEREE
from benchmark.keys import modules
from benchmark.keys.modules import digest_of, imported_by, module_named

METHOD = '''
"""A method."""
from baselines.blocks import shared

def f(x, *, n=None):
    """Doubles."""
    from .blocks.late import g
    return f"{x!r:>{n}} é {x:.2f}", {**x, "k": 2 * x[1:]}, 0, g
'''


@pytest.fixture
def digest_with(tmp_path, monkeypatch):
    def digest(**changed):
        files = {"method": METHOD, "other": "", "blocks/shared": "A = 1", "blocks/late": "g = 1"}
        root = Path(tempfile.mkdtemp(dir=tmp_path))
        (root / "baselines/blocks").mkdir(parents=True)
        for name, text in files.items():
            text = changed.get(name.split("/")[-1], text)
            (root / f"baselines/{name}.py").write_bytes(text.encode())
        with monkeypatch.context() as patch:
            patch.setattr(modules, "SOURCE_ROOT", root)
            return digest_of(imported_by(["baselines.method"], module_named.__wrapped__))

    return digest


def test_the_hash_is_the_same_on_every_python(digest_with):
    assert digest_with() == "aa4939fa418c"


@pytest.mark.parametrize(
    "change",
    [
        {"method": METHOD.replace("Doubles.", "Twice.") + "# a comment\n"},
        {"method": METHOD.replace("\n", "\r\n").replace('"k"', "'k'").replace("2 * x", "2*x")},
        {"other": "B = 2"},
    ],
)
def test_comments_layout_and_unrelated_files_do_not_count(digest_with, change):
    assert digest_with(**change) == digest_with()


@pytest.mark.parametrize(
    "change",
    [
        {"method": METHOD.replace("2 *", "3 *")},
        {"method": METHOD.replace("x[1:]", "x[:1]")},
        {"method": METHOD.replace(", 0,", ", False,")},
        {"method": METHOD.replace(".2f", ".3f")},
        {"shared": "A = 2"},
        {"late": "g = 2"},
    ],
)
def test_code_and_imported_code_count(digest_with, change):
    assert digest_with(**change) != digest_with()


def test_a_run_is_named_by_the_values_of_its_settings():
    usual = smoke_run()
    assert smoke_run(lr="1e-3", steps="2e1").name == usual.name
    assert smoke_run(lr="1e-3").cell.changes == {}
    assert smoke_run(lr=0.002, width=8).name == smoke_run(width=8, lr=0.002).name != usual.name
    assert smoke_run(masses=[0.4, 1.6]).name != usual.name


def test_a_supervised_run_depends_on_no_code_for_rl_or_for_storing_results():
    files = [module.file for module in imported_by(REFEREE + smoke_run().cell.modules).values()]
    assert "benchmark/train/supervised.py" in files
    assert not [file for file in files if re.search("rl|episodes|store|runner|config", file)]


READER = """
import json, os, sqlite3
from pathlib import Path
import numpy as np
from benchmark.contracts import Task
def touch():
    {}
class Mine(Task):
    pass
"""
WATCHING = """
from benchmark.config import catalog
from benchmark.keys import reads
import sys
catalog.task_class("mine")
sys.modules["benchmark.tasks.mine"].touch()
files = reads.files_read(["benchmark.tasks.mine"], {})
print(*(name for name, state in files.items() if state != reads.ABSENT))
"""


@pytest.mark.slow
def test_files_count_however_a_plugin_reads_them_but_not_those_that_it_writes(folder):
    ways = {
        "a.txt": "np.loadtxt('a' + '.txt')",
        "b.json": "Path('b.json').exists()",
        "folder": "os.listdir('fol' + 'der')",
        "helper.py": "__import__('help' + 'er')",
    }
    lines = "\n    ".join([*ways.values(), "open('log.txt', 'w').write('1'); open('log.txt')"])
    files = {"a.txt": "1", "b.json": "1", "folder/c": "", "helper.py": ""}
    user = write(folder, files | {"plugins/tasks/mine.py": READER.format(lines)})
    assert user.python(WATCHING).split() == list(ways)
