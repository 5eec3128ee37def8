"""Trained neural processes and the benchmark's results, from Python."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

for _name in ("benchmark", "baselines"):
    _ours = Path(__file__).parents[1] / _name / "__init__.py"
    if (_found := find_spec(_name)) and _found.origin and not _ours.samefile(_found.origin):
        raise ImportError(
            f"npsuite has a package named {_name}, and {_found.origin} hides it. "
            f"Rename that file or its folder, for example to my_{_name}."
        )

if TYPE_CHECKING:
    from benchmark.errors import UserError
    from benchmark.models.comparing import compare
    from benchmark.models.fitted import FittedModel
    from benchmark.models.fitting import fit
    from benchmark.report.analysis.all_runs import results
    from benchmark.trained import Forecast, Model, load

__version__ = import_module("benchmark.version").VERSION
__all__ = ["FittedModel", "Forecast", "Model", "UserError", "compare", "fit", "load", "results"]

_HOMES = {
    "results": "benchmark.report.analysis.all_runs",
    "UserError": "benchmark.errors",
    "compare": "benchmark.models.comparing",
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
