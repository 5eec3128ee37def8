"""The keys that `--config` and `--configfile` accept."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from benchmark.config import catalog
from benchmark.config.cells import DEVICES, MAX_SEEDS, SPLITS
from benchmark.config.experiments import experiment_files
from benchmark.config.layers import Layer, as_layer
from benchmark.config.reader import laid_over, read, with_valid_keys
from benchmark.config.validation import naming, validated
from benchmark.errors import UserError, choose, letters
from benchmark.paths import BUDGETS, PUBLISHED

SMOKE_SEEDS = 2


class Options(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    budget: str = "standard"
    """`smoke`, `standard` or `paper`."""
    seeds: int | None = Field(None, ge=1, le=MAX_SEEDS)
    """How many, counted from seed 0. By default, the experiment's own number."""
    methods: list[str] | None = None
    """A table's rows, in order. After a plus, as in `+mine,yours`, rows to add."""
    added_methods: list[str] = []
    """Those of `methods=+mine`, which join the others. It is no config key."""
    tasks: list[str] | None = None
    """The tasks or experiments that `tune` is limited to."""
    device: str = "cpu"
    """Or `cuda`."""
    split: str = "test"
    """Or `validation`, whose tables cannot be published."""
    data_dir: str | None = None
    """The folder of the image data sets: by default `$NPSUITE_DATA_DIR`, or `data`."""
    reuse: list[str] = []
    """Where else records may come from, in order: "published", or folders."""
    prune: bool = False
    """Whether `publish` removes the published records that no table uses."""
    settings: Layer = {}
    """Changed settings by method, or under `all` for the task and every method that has them."""
    settings_files: list[str] = []
    """The config files that give `settings`, for messages. It is no config key."""

    def methods_for(self, usual: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*(self.methods or usual), *self.added_methods]))

    def seed_count(self, usual: int) -> int:
        return self.seeds or (min(usual, SMOKE_SEEDS) if self.budget == "smoke" else usual)


KEYS = [key for key in Options.model_fields if key not in ("added_methods", "settings_files")]


def parse(config: Mapping[str, Any], files: Sequence[Path] = ()) -> Options:
    """The options of config files, each laid over those before it, and then of `--config`."""
    given = {}
    for path in files:
        with naming(path):
            given[str(path)] = checked(read(path))
    merged: Any = reduce(laid_over, filter(None, [*given.values(), checked(config)]), {})
    return Options(**merged, settings_files=[k for k, v in given.items() if "settings" in v])


def checked(config: Any) -> dict[str, Any]:
    """The keys that are given, with every name spelled properly."""
    given = with_valid_keys("config key", config, KEYS)
    for key, valid in (("budget", BUDGETS), ("device", DEVICES), ("split", SPLITS)):
        if key in given:
            given[key] = choose(key, given[key], valid)
    if isinstance(given.get("data_dir"), int):  # Snakemake reads a folder named 2024 as a number
        given["data_dir"] = str(given["data_dir"])
    if "methods" in given:
        given |= method_choice(given.pop("methods"))
    for key, reading in (("tasks", task_list), ("reuse", reuse_list), ("settings", as_layer)):
        if key in given:
            given[key] = reading(given[key])
    return validated(Options, given, "config value").model_dump(exclude_unset=True)


def reuse_list(given: Any) -> list[str]:
    """The places in a YAML list, or in a text that separates them by commas."""
    places = given if isinstance(given, list) else str(given or "").split(",")
    names = [str(place).strip() for place in places]
    names = [PUBLISHED if letters(name) == PUBLISHED else name for name in names]
    return list(dict.fromkeys(name for name in names if letters(name) not in ("", "none")))


def method_choice(given: Any) -> dict[str, list[str]]:
    """The methods that replace a table's, or after a plus sign those that are added to them."""
    words = words_in(given)
    is_added = [word.startswith("+") for word in words]
    if any(is_added) and not is_added[0]:
        raise UserError("methods either lists all rows, or begins with + to add some: +mine,yours.")
    bare = filter(None, (word.lstrip("+") for word in words))
    names = list(dict.fromkeys(choose("method", name, catalog.method_names()) for name in bare))
    if not names:
        raise UserError("methods is empty. Name at least one, as in methods=cnp,moe_np.")
    return {"added_methods": names} if is_added[0] else {"methods": names, "added_methods": []}


def task_list(given: Any) -> list[str]:
    if not (words := words_in(given)):
        raise UserError("tasks is empty. Name at least one, as in tasks=acrobot.")
    known = [*catalog.task_names(), *experiment_files()]
    return [choose("task or experiment", word, known) for word in words]


def words_in(given: Any) -> list[str]:
    """The names in a YAML list, or in a text that separates them by commas or spaces."""
    text = ",".join(map(str, given)) if isinstance(given, list) else str(given or "")
    return re.findall(r"[^,;\s]+", text)
