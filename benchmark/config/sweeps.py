"""An experiment on a grid of settings: the few lines of its file, and what follows from them."""

import math
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from benchmark.config.cells import assignments
from benchmark.config.layers import MethodName
from benchmark.config.reader import with_valid_keys
from benchmark.config.validation import validated

MAX_CELLS = 256


class Sweep(BaseModel):
    """Every combination of some values. It is always scored on validation tasks."""

    model_config = ConfigDict(extra="forbid")

    task: str
    method: MethodName
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    metric: str
    """What is compared. It is averaged over any conditions that `where` leaves open."""
    best: Literal["lowest", "highest"]

    @property
    def variants(self) -> dict[str, dict[str, Any]]:
        cells = (
            dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())
        )
        return {" ".join(assignments(cell)): cell for cell in cells}


def filled_in(given: dict[str, Any]) -> dict[str, Any]:
    """An experiment's keys, with those that its `sweep` decides."""
    sweep = validated(Sweep, with_valid_keys("key", given["sweep"], Sweep.model_fields), "sweep")
    if (cells := math.prod(map(len, sweep.grid.values()))) > MAX_CELLS:
        raise ValueError(f"the grid has {cells:,} cells, and the limit is {MAX_CELLS}")
    column = {"metric": sweep.metric, "heading": sweep.metric, "best": sweep.best}
    usual = {
        "title": f"{sweep.method} on {sweep.task}, by {' and '.join(sweep.grid)}",
        "caption": "",
        "seeds": 1,
        "on_request": True,
        "columns": [column | {"decimals": 6 if sweep.metric == "mse" else 3}],
    }
    decided = {
        "sweep": sweep,
        "task": sweep.task,
        "methods": [sweep.method],
        "variants": sweep.variants,
        "variants_compete": True,
        "figure": "sweep",
    }
    if fixed := sorted(given.keys() & {*decided, "table"} - {"sweep"}):
        raise ValueError(f"a file with `sweep` cannot give `{fixed[0]}`")
    return usual | given | decided
