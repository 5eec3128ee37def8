"""One process's work on one run: resume it, checkpoint it, and turn it into a record."""

import logging
import time
from collections.abc import Callable

from benchmark.errors import UserError
from benchmark.resolving import build
from benchmark.running import checkpoints, records
from benchmark.running.devices import TRAINERS
from benchmark.running.provenance import provenance
from benchmark.running.runs import Run
from benchmark.running.scoring import Row, Scorer
from benchmark.running.training import log_spaced

log = logging.getLogger("npsuite")


class Attempt:
    def __init__(self, run: Run, device: str) -> None:
        self.run, self.device = run, device
        self.task, method, settings = build(run.cell)
        if self.task.data_digest() != run.cell.data:
            raise UserError(f"The data of {run} have changed since it was planned; start again.")
        self.trainer = TRAINERS[device](self.task, method, settings, run.stream)
        self.scorer = Scorer(self.task, self.trainer.method, run.stream, run.cell.split)
        self.training_seconds = 0.0
        self.progress: list[Row] = []
        self.examples: list[Row] = []
        self.seconds_by_step: dict[str, float] = {}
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
        self.progress = state.get("progress", [])
        self.examples = state.get("examples", [])
        self.seconds_by_step = state.get("seconds_by_step", {})
        log.info("%s: resuming at step %d.", self.run, self.trainer.step)

    def advance(self) -> None:
        trainer = self.trainer
        if trainer.step in trainer.scored_steps:
            self.timed(trainer.synchronize)
            self.progress += [{"step": trainer.step, **row} for row in self.scorer.scores()]
            self.seconds_by_step[str(trainer.step)] = round(self.training_seconds, 4)
            if trainer.step in log_spaced(trainer.steps, per_decade=1):
                self.keep_example()
        self.timed(trainer.advance)

    def keep_example(self) -> None:
        self.examples += [{"step": self.trainer.step, **row} for row in self.scorer.example()]

    def timed(self, training: Callable[[], None]) -> None:
        started = time.perf_counter()
        training()
        self.training_seconds += time.perf_counter() - started

    def save(self) -> None:
        state = {
            "trainer": self.trainer.state_dict(),
            "training_seconds": self.training_seconds,
            "progress": self.progress,
            "examples": self.examples,
            "seconds_by_step": self.seconds_by_step,
        }
        checkpoints.save(self.checkpoint, state)

    def metrics(self) -> list[Row]:
        """The last step's scores, then the earlier ones, then the training losses."""
        trainer = self.trainer
        scores = self.scorer.scores()
        if trainer.diverged:
            scores = [row | {"value": float("nan")} for row in scores]
        size = sum(parameter.numel() for parameter in trainer.method.parameters())
        unreached = sorted(step for step in trainer.scored_steps if step >= trainer.step)
        return [
            *({"step": trainer.steps, **row} for row in scores),
            {"step": trainer.steps, "metric": "parameters", "value": size},
            *self.progress,
            *({"step": step, **row} for step in unreached for row in scores),
            *(
                {"step": step, "metric": records.TRAINING_LOSS, "value": loss}
                for step, loss in trainer.losses.items()
            ),
        ]

    def finish(self) -> records.Record:
        """Score the method, write the record, and only then drop the checkpoint."""
        trainer, method = self.trainer, self.trainer.method
        started = time.perf_counter()
        tables = {records.METRICS: records.as_csv(self.metrics())}
        self.keep_example()
        if self.examples:
            tables[records.EXAMPLE] = records.as_csv(self.examples)
        facts = {
            "status": "diverged" if trainer.diverged else "finished",
            "command": self.run.command + (" --device cuda" if self.device == "cuda" else ""),
            "training_seconds": round(self.training_seconds, 2),
            "training_seconds_by_step": self.seconds_by_step,
            "scoring_seconds": round(time.perf_counter() - started, 2),
            **provenance(self.device, method.requires),
        }
        record = records.Record(self.run, facts, tables)
        records.write(record)
        self.checkpoint.unlink(missing_ok=True)
        return record
