"""One process's work on one run: resume it, checkpoint it, and turn it into a record."""

import logging
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmark.config import catalog
from benchmark.contracts import Task
from benchmark.errors import UserError, warn
from benchmark.execution.provenance import provenance
from benchmark.execution.scales import problem_of_scale
from benchmark.files import write_atomically
from benchmark.running.building import task_of
from benchmark.running.referee import Referee
from benchmark.running.scoring import Scorer
from benchmark.running.tallies import rows_by_task
from benchmark.store import checkpoints, records
from benchmark.store.finding import Store
from benchmark.store.replay import traces
from benchmark.store.runs import Run

log = logging.getLogger("npsuite")


class Attempt:
    def __init__(self, run: Run, device: str, capture: bool = True) -> None:
        self.run, self.device = run, device
        self.fresh_referee = partial(Referee.of, run.cell, run.seed, device, capture)
        if (task := task_of(run.cell)).data_digest() != run.cell.data:
            raise UserError(f"The data of {run} have changed since it was planned; start again.")
        if isinstance(task, Task) and (problem := problem_of_scale(task, run.cell.task)):
            warn(problem)
        self.trace = traces.as_json(run.cell)
        # Generator states do not carry over between devices.
        self.checkpoint = run.scratch_path(f"{device}.pt")
        self.resumed_from: Path | None = None
        path = Store().find_checkpoint(run, device)
        self.referee = self.fresh_referee()
        if path:
            self.resume(path)

    def resume(self, path: Path) -> None:
        try:
            self.referee.load_state_dict(checkpoints.load(path))
        except checkpoints.DamagedCheckpointError as error:
            log.warning("%s Training %s from step 0 instead.", error, self.run)
        except (KeyError, RuntimeError, ValueError):
            log.warning("%s does not fit today's layers. Training %s anew.", path, self.run)
            self.referee = self.fresh_referee()
        else:
            self.resumed_from = path
            log.info("%s: resuming at step %d.", self.run, self.referee.trainer.step)

    @property
    def identity(self) -> dict[str, object]:
        """What later code needs to tell whether it may use a checkpoint or weights."""
        return {"cell": self.run.cell.model_dump(), "trace": self.trace}

    def save(self) -> None:
        checkpoints.save(self.checkpoint, self.referee.state_dict() | self.identity)

    def finish(self, together: int = 1) -> records.Record:
        """Score the method, write its weights and the record, and only then drop the checkpoint.

        `together` counts the seeds that were trained at once.
        """
        referee, method = self.referee, self.referee.trainer.method
        started = time.perf_counter()
        tables = tables_of(referee)
        threads, is_captured = torch.get_num_threads(), getattr(referee.trainer, "captures", False)
        flags = " --device cuda" * (self.device == "cuda") + f" --threads {threads}" * (threads > 1)
        facts: dict[str, Any] = {
            "status": "diverged" if referee.diverged else "finished",
            "command": self.run.command + flags,
            "training_seconds": round(referee.training_seconds, 2),
            "training_seconds_by_step": referee.seconds_by_step,
            "scoring_seconds": round(time.perf_counter() - started, 2),
            **provenance(self.device, referee.task.requires + method.requires),
        }
        if isinstance(referee.scorer, Scorer) and (timed := referee.scorer.predictor).tasks:
            facts["seconds_per_prediction"] = float(f"{timed.seconds / timed.tasks:.3g}")
        # These decide its time, and are named only where they are not the usual.
        unusual = {"threads": threads, "seeds_together": together}
        facts["hardware"] |= {name: count for name, count in unusual.items() if count > 1}
        facts["hardware"] |= {"captured": True} if is_captured else {}
        record = records.Record(self.run, facts, tables, self.trace)
        if not catalog.is_rl(self.run.cell.task):
            checkpoints.save(self.run.weights_path, {"method": method.state_dict()} | self.identity)
            write_scores_by_task(referee, self.run)
        records.write(record)
        for path in filter(None, (self.checkpoint, self.resumed_from)):
            path.unlink(missing_ok=True)
        return record


def tables_of(referee: Referee) -> dict[str, str]:
    """The CSV files of a finished training."""
    tables = {records.METRICS: records.as_csv(referee.metrics())}
    referee.keep_example()
    if referee.examples:
        tables[records.EXAMPLE] = records.as_csv(referee.examples)
    if isinstance(scorer := referee.scorer, Scorer) and any(part.names for part in scorer.last):
        tables[records.BY_TASK] = records.as_csv(rows_by_task(scorer.last))
    return tables


def write_scores_by_task(referee: Referee, run: Run) -> None:
    assert isinstance(referee.scorer, Scorer)
    write_atomically({run.by_task_path: records.as_csv(rows_by_task(referee.scorer.last))})
