"""Trained neural processes and the benchmark's results, from Python. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from benchmark.version import VERSION

if TYPE_CHECKING:
    from benchmark.analysis.all_runs import results
    from benchmark.errors import UserError
    from benchmark.models.fitted import FittedModel
    from benchmark.models.fitting import fit
    from benchmark.trained import Forecast, Model, load

__version__ = VERSION
__all__ = ["FittedModel", "Forecast", "Model", "UserError", "fit", "load", "results"]

_HOMES = {
    "results": "benchmark.analysis.all_runs",
    "UserError": "benchmark.errors",
    "fit": "benchmark.models.fitting",
    "FittedModel": "benchmark.models.fitted",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `results` does without PyTorch."""
    if name not in __all__:
        raise AttributeError(f"module 'npsuite' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "benchmark.trained")), name)


def __dir__() -> list[str]:
    return __all__
