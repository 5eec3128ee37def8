"""One process's work on one run: resume it, checkpoint it, keep its weights, and score them."""

import logging
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmark.config.cells import Cell
from benchmark.config.settings import REFEREE
from benchmark.errors import UserError, warn
from benchmark.files import write_atomically
from benchmark.keys import reads
from benchmark.keys.modules import code_of
from benchmark.runner.provenance import provenance
from benchmark.runner.scales import problem_of_scale
from benchmark.store import checkpoints, finding, records
from benchmark.store.blocks import rows_by_block
from benchmark.store.notes import Note, now
from benchmark.store.runs import Run
from benchmark.store.weights import load_training
from benchmark.train.referee import Referee

log = logging.getLogger("npsuite")


class Attempt:
    """A run's training, from its checkpoint if it has one."""

    def __init__(self, run: Run, device: str, capture: bool = True) -> None:
        self.run, self.device = run, device
        self.fresh_referee = partial(referee_for, run, device, capture)
        self.checkpoint = run.scratch_path(f"{device}.pt")  # generators' states are the device's
        self.resumed_from = finding.find_checkpoint(run.cell, run.seed, device)
        self.referee = self.fresh_referee()
        if problem := problem_of_scale(self.referee.task, run.cell.task):
            warn(problem)
        if self.resumed_from:
            self.resume(self.resumed_from.path)

    def resume(self, path: Path) -> None:
        try:
            self.referee.load_state_dict(checkpoints.load(path))
            log.info("%s: resuming at step %d.", self.run, self.referee.trainer.step)
        except (checkpoints.DamagedCheckpointError, KeyError, RuntimeError, ValueError):
            log.warning("%s is damaged. Training %s from step 0 instead.", path, self.run)
            self.referee, self.resumed_from = self.fresh_referee(), None

    def save(self) -> None:
        checkpoints.save(
            self.checkpoint, self.referee.state_dict(), note_of(self.run, self.resumed_from)
        )

    def finish(self, together: int = 1) -> None:
        """Write the weights, and only then drop the checkpoint.

        `together` counts the seeds that were trained at once.
        """
        referee, run, threads = self.referee, self.run, torch.get_num_threads()
        flags = " --device cuda" * (self.device == "cuda") + f" --threads {threads}" * (threads > 1)
        facts = {
            "command_flags": flags,
            "training_seconds": round(referee.training_seconds, 2),
            "training_seconds_by_step": referee.seconds_by_step,
            **provenance(self.device, referee.task.requires + referee.trainer.method.requires),
        }
        # These decide its time, and are named only where they are not the usual.
        unusual = {"threads": threads, "seeds_together": together}
        facts["hardware"] |= {name: count for name, count in unusual.items() if count > 1}
        facts["hardware"] |= (
            {"captured": True} if getattr(referee.trainer, "captures", False) else {}
        )
        state = {"method": referee.trainer.weights(), "history": referee.history(), "facts": facts}
        if is_scored := state["method"] is None:  # nothing else could score it later
            state["scores"] = scores_of(referee, run)
        note = note_of(run, self.resumed_from).model_copy(update={"is_scored": is_scored})
        checkpoints.save(finding.weights_path(run.cell, run.seed), state, note)
        for path in (self.checkpoint, *([self.resumed_from.path] if self.resumed_from else [])):
            path.unlink(missing_ok=True)


def scored(run: Run, device: str) -> records.Record:
    """Score a run's weights, and write its record."""
    if not (trained := finding.find_weights(run.cell, run.seed)):
        raise UserError(f"{run} has no weights that are up to date. Train it: {run.command}")
    state = load_training(trained)
    if not (scores := state.get("scores")):
        referee = referee_for(run, device, capture=False)
        referee.load_trained(state["method"], state["history"])
        scores = scores_of(referee, run)
    then, today, note = state["facts"], provenance(device), note_of(run, trained)
    facts = scores["facts"] | {"command": run.command + then.pop("command_flags", "")} | then
    facts |= note.model_dump(include={"finished", "reads", "kept"}, exclude_defaults=True)
    facts["peak_memory_mb"] = max(then["peak_memory_mb"], today["peak_memory_mb"])
    if today["commit"] != then["commit"]:
        facts["scoring_commit"] = today["commit"]
    if not today["hardware"].items() <= then["hardware"].items():
        facts.pop("seconds_per_prediction", None)  # it would pass for a time on that hardware
    if scores["by_task"]:
        write_atomically({run.path("by_task", ".csv"): scores["by_task"]})
    records.write(records.Record(run, facts, scores["tables"]))
    return records.read(run)


def scores_of(referee: Referee, run: Run) -> dict[str, Any]:
    """A finished training's tables, its scores by held-out task, and the facts of the scoring."""
    started = time.perf_counter()
    tables = {records.METRICS: records.as_csv(referee.metrics())}
    referee.keep_example()
    if referee.examples:
        tables[records.EXAMPLE] = records.as_csv(referee.examples)
    rows = referee.scorer.by_task()
    by_task = records.as_csv(rows) if rows else ""
    if any(isinstance(row["held_out_task"], str) for row in rows):
        tables[records.BY_TASK] = by_task
    elif run.cell.budget == "paper" and (blocks := rows_by_block(rows)):
        tables[records.BY_BLOCK] = records.as_csv(blocks)  # there one seed may be all there is
    facts = {
        "status": "diverged" if referee.diverged else "finished",
        "scoring_seconds": round(time.perf_counter() - started, 2),
    }
    return {"tables": tables, "by_task": by_task, "facts": facts | referee.scorer.timings()}


def referee_for(run: Run, device: str, capture: bool) -> Referee:
    """A run's referee, if its code and its data are still those that it was planned with."""
    reads.watch(run.cell.modules)
    if code_of(REFEREE + run.cell.modules) != run.cell.code | run.cell.scoring_code:
        raise UserError(f"The code of {run} has changed since it was planned; start again.")
    referee = Referee.of(run.cell, run.seed, device, capture)
    if referee.task.data_digest() != run.cell.data:
        raise UserError(f"The data of {run} have changed since it was planned; start again.")
    return referee


def note_of(run: Run, earlier: Note | None) -> Note:
    """What has made a run so far, in this process and in the one that left an earlier file."""
    files = files_read_by(run.cell) | (earlier.reads if earlier else {})
    kept = earlier.kept if earlier else []
    return Note(
        cell=run.cell, seed=run.seed, reads=files, finished=now(), kept=kept, is_scored=False
    )


def files_read_by(cell: Cell) -> dict[str, str]:
    """A task that has a digest of its data answers for the files that its settings name."""
    return reads.files_read(cell.modules, cell.method_settings if cell.data else cell.settings)
