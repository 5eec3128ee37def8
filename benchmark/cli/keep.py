"""`npsuite keep`: taking the user's word that an edit changed no result."""

from collections import Counter
from pathlib import Path

from benchmark.config import catalog
from benchmark.errors import choose
from benchmark.models import model_files
from benchmark.paths import BUDGETS
from benchmark.store import keeping
from benchmark.store.runs import OWN, origin_at
from benchmark.train import process


def keep(words: list[str], reuse: list[str], budget: str) -> None:
    process.configure()
    valid = catalog.task_names() + catalog.method_names()
    models = [word for word in words if word not in valid and Path(word).is_file()]
    names = {choose("task, method or model", word, valid) for word in words if word not in models}
    places = [(OWN, each) for each in BUDGETS] + [(origin_at(p, budget), budget) for p in reuse]
    for model in models:
        model_files.keep(Path(model))
        print(f"Kept the model {model}.")
    if not names:
        return
    kept = Counter(
        (stale.run.cell.task, stale.run.cell.method, stale.kind[0])
        for stale in keeping.keep(names, places)
    )
    for (task, method, kind), count in sorted(kept.items()):
        print(f"Kept {method} on {task}: {kind}, {count}.")
    if not kept:
        print(f"Nothing of {' or '.join(sorted(names))} is out of date because of its code.")
