"""One process's work on one run: resume it, checkpoint it, and turn it into a record."""

import logging
import time
from pathlib import Path

from benchmark.config import catalog
from benchmark.errors import UserError
from benchmark.execution.provenance import provenance
from benchmark.running.building import task_of
from benchmark.running.referee import Referee
from benchmark.store import checkpoints, records
from benchmark.store.finding import Store
from benchmark.store.replay import traces
from benchmark.store.runs import Run

log = logging.getLogger("npsuite")


class Attempt:
    def __init__(self, run: Run, device: str) -> None:
        self.run, self.device = run, device
        if task_of(run.cell).data_digest() != run.cell.data:
            raise UserError(f"The data of {run} have changed since it was planned; start again.")
        self.trace = traces.as_json(run.cell)
        # Generator states do not carry over between devices.
        self.checkpoint = run.scratch_path(f"{device}.pt")
        self.resumed_from: Path | None = None
        path = Store().find_checkpoint(run, device)
        self.referee = Referee.of(run.cell, run.seed, device)
        if path:
            self.resume(path)

    def resume(self, path: Path) -> None:
        try:
            self.referee.load_state_dict(checkpoints.load(path))
        except checkpoints.DamagedCheckpointError as error:
            log.warning("%s Training %s from step 0 instead.", error, self.run)
        except (KeyError, RuntimeError, ValueError):
            log.warning("%s does not fit today's layers. Training %s anew.", path, self.run)
            self.referee = Referee.of(self.run.cell, self.run.seed, self.device)
        else:
            self.resumed_from = path
            log.info("%s: resuming at step %d.", self.run, self.referee.trainer.step)

    @property
    def identity(self) -> dict[str, object]:
        """What later code needs to tell whether it may use a checkpoint or weights."""
        return {"cell": self.run.cell.model_dump(), "trace": self.trace}

    def save(self) -> None:
        checkpoints.save(self.checkpoint, self.referee.state_dict() | self.identity)

    def finish(self) -> records.Record:
        """Score the method, write its weights and the record, and only then drop the checkpoint."""
        referee, method = self.referee, self.referee.trainer.method
        started = time.perf_counter()
        tables = tables_of(referee)
        facts = {
            "status": "diverged" if referee.trainer.diverged else "finished",
            "command": self.run.command + (" --device cuda" if self.device == "cuda" else ""),
            "training_seconds": round(referee.training_seconds, 2),
            "training_seconds_by_step": referee.seconds_by_step,
            "scoring_seconds": round(time.perf_counter() - started, 2),
            **provenance(self.device, referee.task.requires + method.requires),
        }
        record = records.Record(self.run, facts, tables, self.trace)
        if not catalog.is_rl(self.run.cell.task):
            checkpoints.save(self.run.weights_path, {"method": method.state_dict()} | self.identity)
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
    return tables
