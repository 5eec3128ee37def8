import pytest
from support import Checkout

from benchmark.running import process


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
    return Checkout.copy_to(tmp_path / "my $HOME's (copy)")
