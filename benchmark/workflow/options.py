"""The keys that `--config` and `--configfile` accept."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from benchmark import catalog
from benchmark.errors import UserError, choose
from benchmark.paths import BUDGETS, PUBLISHED
from benchmark.protocols import ALL, Layer
from benchmark.running.runs import DEVICES, MAX_SEEDS
from benchmark.validation import validated, with_valid_keys

SMOKE_SEEDS = 2


class Options(BaseModel):
    budget: str = "standard"
    seeds: int | None = Field(None, ge=1, le=MAX_SEEDS)
    """How many, counted from seed 0. By default, the experiment's own number."""
    methods: list[str] | None = None
    device: str = "cpu"
    data_dir: str | None = None
    reuse: str = "none"
    """Or "published", for shipped records to stand in for the runs that they match."""
    settings: Layer = {}

    def seed_count(self, usual: int) -> int:
        return self.seeds or (min(usual, SMOKE_SEEDS) if self.budget == "smoke" else usual)


def parse(config: Mapping[str, Any]) -> Options:
    given = with_valid_keys("config key", config, Options.model_fields)
    if given.get("reuse", "") is None:  # as Snakemake reads reuse=none
        del given["reuse"]
    for key, valid in (("budget", BUDGETS), ("device", DEVICES), ("reuse", ("none", PUBLISHED))):
        if key in given:
            given[key] = choose(key, given[key], valid)
    if isinstance(given.get("data_dir"), int):  # Snakemake reads a folder named 2024 as a number
        given["data_dir"] = str(given["data_dir"])
    if "methods" in given:
        given["methods"] = method_list(given["methods"])
    settings = with_valid_keys("method", given.get("settings"), [ALL, *catalog.method_names()])
    for method, values in settings.items():
        if not isinstance(values or {}, Mapping):
            raise UserError(f"settings for {method} must be `name: value` pairs, not {values!r}.")
    given["settings"] = {
        method: {str(name): value for name, value in values.items()}
        for method, values in settings.items()
        if values
    }
    return validated(Options, given, "config value")


def method_list(given: Any) -> list[str]:
    """From a YAML list, or from names separated by commas or spaces."""
    text = ",".join(map(str, given)) if isinstance(given, list) else str(given or "")
    names = [
        choose("method", name, catalog.method_names()) for name in re.findall(r"[^,;\s]+", text)
    ]
    if not names:
        raise UserError("methods is empty. Name at least one, as in methods=cnp,moe_np.")
    return list(dict.fromkeys(names))
