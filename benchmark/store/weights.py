"""Opening the weights that a training left, whichever release wrote them."""

from typing import Any

from benchmark.errors import UserError
from benchmark.store import checkpoints, migrations, shipped_weights
from benchmark.store.notes import Note


def load_training(note: Note) -> dict[str, Any]:
    """The weights under `method`, and the `history` and the `facts` of their training."""
    command = note.cell.command(str(note.seed))
    try:
        state = checkpoints.load(note.path)
        return state if "history" in state else state | migrations.training_beside(note.path)
    except UserError as error:
        raise UserError(f"{error} Train it again: {command} --force") from error


def load_weights(note: Note) -> dict[str, Any]:
    if note.path.suffix == shipped_weights.SUFFIX:
        return shipped_weights.load(note.path)
    return checkpoints.load(note.path)["method"]
