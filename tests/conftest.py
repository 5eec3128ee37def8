import os
import tempfile

import pytest

from benchmark.paths import DATA_DIR_VARIABLE
from benchmark.train import process


def pytest_collection(session):
    """Leave the user's folder, so that their plug-ins, results and data change no test."""
    os.environ.pop(DATA_DIR_VARIABLE, None)
    config = session.config
    empty = tempfile.TemporaryDirectory()
    os.chdir(empty.name)
    config.add_cleanup(empty.cleanup)
    config.add_cleanup(lambda: os.chdir(config.invocation_params.dir))


@pytest.fixture(autouse=True, scope="session")
def _configured():
    process.configure()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def checkout(tmp_path):
    """A copy of the source, in a path that a careless shell command would trip over."""
    from support import Checkout  # it lists the tasks, so not before we leave the user's folder

    return Checkout.copy_to(tmp_path / "my $HOME's (copy)")
