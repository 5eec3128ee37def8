"""One process's work on one run: resume it, checkpoint it, and turn it into a record."""

import logging
import time

from benchmark.resolving import build
from benchmark.running import checkpoints, records
from benchmark.running.devices import TRAINERS
from benchmark.running.provenance import provenance
from benchmark.running.runs import Run
from benchmark.running.scoring import Scorer

log = logging.getLogger("npsuite")


class Attempt:
    def __init__(self, run: Run, device: str) -> None:
        self.run, self.device = run, device
        self.task, method, settings = build(run.cell)
        self.trainer = TRAINERS[device](self.task, method, settings, run.stream)
        self.training_seconds = 0.0
        # Generator states do not carry over between devices.
        self.checkpoint = run.scratch_path(f"{device}.pt")
        if self.checkpoint.exists():
            self.resume()

    def resume(self) -> None:
        try:
            state = checkpoints.load(self.checkpoint)
        except checkpoints.DamagedCheckpointError as error:
            log.warning("%s Training %s from step 0 instead.", error, self.run)
            return
        self.trainer.load_state_dict(state["trainer"])
        self.training_seconds = state["training_seconds"]
        log.info("%s: resuming at step %d.", self.run, self.trainer.step)

    def advance(self) -> None:
        started = time.perf_counter()
        self.trainer.advance()
        self.training_seconds += time.perf_counter() - started

    def save(self) -> None:
        state = {"trainer": self.trainer.state_dict(), "training_seconds": self.training_seconds}
        checkpoints.save(self.checkpoint, state)

    def finish(self) -> records.Record:
        """Score the method, write the record, and only then drop the checkpoint."""
        trainer, method = self.trainer, self.trainer.method
        started = time.perf_counter()
        scorer = Scorer(self.task, method, self.run.stream, self.run.cell.split)
        scores = scorer.scores()
        if trainer.diverged:
            scores = [row | {"value": float("nan")} for row in scores]
        size = sum(parameter.numel() for parameter in method.parameters())
        final = [*scores, {"metric": "parameters", "value": size}]
        metrics = [{"step": trainer.step, **row} for row in final] + [
            {"step": step, "metric": records.TRAINING_LOSS, "value": loss}
            for step, loss in trainer.losses.items()
        ]
        tables = {records.METRICS: records.as_csv(metrics)}
        if example := scorer.example():
            tables[records.EXAMPLE] = records.as_csv(example)
        facts = {
            "status": "diverged" if trainer.diverged else "finished",
            "command": self.run.command + (" --device cuda" if self.device == "cuda" else ""),
            "training_seconds": round(self.training_seconds, 2),
            "scoring_seconds": round(time.perf_counter() - started, 2),
            **provenance(self.device, method.requires),
        }
        record = records.Record(self.run, facts, tables)
        records.write(record)
        self.checkpoint.unlink(missing_ok=True)
        return record
