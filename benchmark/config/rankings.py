"""An experiment that ranks methods across others: its key `ranking`, and what follows from it."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from benchmark.config.cells import Cell
from benchmark.config.claims import CONTROLS
from benchmark.config.reader import with_valid_keys
from benchmark.config.validation import validated
from benchmark.errors import UserError

COSTS = "Costs"
PARAMETERS, FLOPS, TIME = "parameters", "training_flops", "prediction_ms"
COLUMNS = [
    {"metric": PARAMETERS, "heading": "Parameters", "decimals": 0},
    {"metric": FLOPS, "heading": "Training TFLOP", "scale": 1e-12, "decimals": 0},
    {"metric": TIME, "heading": "ms a curve", "decimals": 2},
]


class Ranking(BaseModel):
    model_config = ConfigDict(extra="forbid")

    of: dict[str, str] = Field(min_length=1)
    """The experiment under each heading. The first is that whose models' costs are measured."""
    costs: str
    """The experiment that measures them."""
    context: int
    """The context size whose prediction time is shown."""

    @property
    def parts(self) -> dict[str, str]:
        """The experiment behind each variant."""
        return self.of | {COSTS: self.costs}

    def refuse_unmeasured(self, cell: Cell) -> None:
        """Refuse a cell of the costs that has no time for the context."""
        if self.context not in (sizes := cell.settings.get("timed_contexts", [])):
            raise UserError(
                f"The ranking needs the time for a context of {self.context}, but at this budget "
                f"{self.costs} measures {', '.join(map(str, sizes)) or 'none'}."
            )


def filled_in(given: dict[str, Any], part_named: Callable[[str], Any]) -> dict[str, Any]:
    """An experiment's keys, with those that its `ranking` decides."""
    keys = with_valid_keys("key", given["ranking"], Ranking.model_fields)
    ranking = validated(Ranking, keys, "ranking")
    if COSTS in ranking.of:
        raise ValueError(f"{COSTS} cannot be the heading of a ranked experiment")
    parts = {variant: part_named(name) for variant, name in ranking.parts.items()}
    spelled = {variant: part.path.stem for variant, part in parts.items()}
    ranking = Ranking(costs=spelled.pop(COSTS), of=spelled, context=ranking.context)
    only: dict[str, list[str]] = {}
    for variant, part in parts.items():
        if list(part.tasks) != [""]:
            raise ValueError(f"{ranking.parts[variant]} has variants, so it cannot be ranked")
        if variant != COSTS and not any(column.best for column in part.columns):
            raise ValueError(f"{ranking.parts[variant]} has no column with `best` to rank by")
        for method in (method for method in part.methods if method not in CONTROLS):
            only.setdefault(method, []).append(variant)
    only = {method: variants for method, variants in only.items() if variants != [COSTS]}
    decided = {
        "ranking": ranking,
        "task": {variant: part.tasks[""] for variant, part in parts.items()},
        "methods": list(only),
        "only": only,
        "seeds": max(part.seeds for part in parts.values()),
        "columns": COLUMNS,
        "figure": "ranking",
    }
    if fixed := sorted(given.keys() & {*decided, "claims", "common", "budgets"} - {"ranking"}):
        raise ValueError(f"a file with `ranking` cannot give `{fixed[0]}`")
    return {"on_request": True} | given | decided
