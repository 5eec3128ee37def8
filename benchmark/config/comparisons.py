"""An experiment on a user's own table: the few lines of its file, and what follows from them."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from benchmark.config.reader import laid_over, with_valid_keys
from benchmark.config.validation import validated
from benchmark.tasks.tabular import FOLDS

TASK = "own_table"
NEURAL = ["cnp", "anp", "tnp"]
RIVALS = ["pooled_gp", "mixed_model", "interpolation", "gp", "context_mean", "blind"]
COLUMNS = [
    {"metric": "rmse", "heading": "RMSE", "best": "lowest"},
    {"metric": "crps", "heading": "CRPS"},
    {"metric": "coverage_90", "heading": "90% coverage"},
    {"metric": "log_likelihood", "heading": "Log-likelihood"},
]

Names = Annotated[
    list[str],
    BeforeValidator(lambda given: given if isinstance(given, list) else [given]),
    Field(min_length=1),
]


class Source(BaseModel):
    """A table, and the roles of its columns."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    file: str
    """From the working folder. If empty, the Gapminder example."""
    group: str
    x: Names
    y: Names
    forecast: bool = False
    after: str = ""
    """For a backtest, the last value of the first input that is learned from."""
    read: dict[str, str] = {}
    """The form of any column that could be read in two ways."""

    @property
    def settings(self) -> dict[str, Any]:
        columns = {"group_column": self.group, "x_columns": self.x, "after": self.after}
        return {"table_file": self.file, **columns, "forecasting": self.forecast}

    @property
    def variants(self) -> dict[str, dict[str, Any]]:
        """One for each output and fold."""
        return {
            f"{f'{y}, ' * (len(self.y) > 1)}fold {n}": {
                "held_out_fold": n,
                "y_columns": [y],
                "column_forms": {k: v for k, v in self.read.items() if k == y or k not in self.y},
            }
            for y in self.y
            for n in range(1, FOLDS + 1)
        }


def filled_in(given: dict[str, Any]) -> dict[str, Any]:
    """An experiment's keys, with those that its `table` decides."""
    source = validated(Source, with_valid_keys("key", given["table"], Source.model_fields), "table")
    x, y = ", ".join(source.x), ", ".join(source.y)
    usual = {
        "title": f"{y} from {x}, by {source.group}",
        "caption": "",
        "seeds": 1,
        "on_request": True,
    }
    decided = {
        "table": source,
        "task": TASK,
        "variants": source.variants,
        "common": laid_over(given.get("common"), {"all": source.settings}),
        "by": ["output"],
        "columns": COLUMNS,
        "figure": "groups",
    }
    if fixed := sorted(given.keys() & {*decided, "claims"} - {"table", "common"}):
        raise ValueError(f"a file with `table` cannot give `{fixed[0]}`")
    return usual | {"methods": NEURAL + RIVALS} | given | decided
