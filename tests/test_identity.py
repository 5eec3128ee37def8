import tempfile
from pathlib import Path

import pytest
from support import smoke_run

from benchmark.config.sources import source_digest

METHOD = '''
"""A method."""
from baselines.blocks import shared

def f(x, *, n=None):
    """Doubles."""
    from .blocks.late import g
    return f"{x!r:>{n}} é {x:.2f}", {**x, "k": 2 * x[1:]}, 0, g
'''


@pytest.fixture
def digest_with(tmp_path):
    def digest(**changed):
        files = {"method": METHOD, "other": "", "blocks/shared": "A = 1", "blocks/late": "g = 1"}
        root = Path(tempfile.mkdtemp(dir=tmp_path))
        (root / "baselines/blocks").mkdir(parents=True)
        for name, text in files.items():
            text = changed.get(name.split("/")[-1], text)
            (root / f"baselines/{name}.py").write_bytes(text.encode())
        return source_digest(["baselines.method"], root)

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
