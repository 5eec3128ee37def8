"""One process's work on one run: resume it, checkpoint it, and turn it into a record."""

import logging
import time
from collections.abc import Callable

from benchmark.errors import UserError
from benchmark.resolving import task_of
from benchmark.running import checkpoints, records
from benchmark.running.provenance import provenance
from benchmark.running.referees import referee_of
from benchmark.running.rl.training import RLTrainer
from benchmark.running.runs import Run
from benchmark.running.scoring import Row
from benchmark.running.training import log_spaced

log = logging.getLogger("npsuite")


class Attempt:
    def __init__(self, run: Run, device: str) -> None:
        self.run, self.device = run, device
        self.task = task_of(run.cell)
        if self.task.data_digest() != run.cell.data:
            raise UserError(f"The data of {run} have changed since it was planned; start again.")
        self.trainer, self.scorer = referee_of(run, device)
        self.training_seconds = 0.0
        self.progress: list[Row] = []
        self.examples: list[Row] = []
        self.seconds_by_step: dict[str, float] = {}
        # Generator states do not carry over between devices.
        self.checkpoint = run.scratch_path(f"{device}.pt")
        if self.checkpoint.exists():
            self.resume()
        self.unscored = sorted(self.trainer.scored_steps - set(map(int, self.seconds_by_step)))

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
        while self.unscored and self.unscored[0] <= trainer.step:
            step = self.unscored.pop(0)
            self.timed(trainer.synchronize)
            self.progress += [{"step": step, **row} for row in self.scorer.scores()]
            self.seconds_by_step[str(step)] = round(self.training_seconds, 4)
            if not isinstance(trainer, RLTrainer) and step in log_spaced(trainer.steps, 1):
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
        scores, last_scores = self.scorer.scores(), self.scorer.last_scores()
        if trainer.diverged:
            for row in scores + last_scores:
                row["value"] = float("nan")
        return [
            *({"step": trainer.steps, **row} for row in scores + last_scores),
            *({"step": trainer.steps, "metric": k, "value": v} for k, v in self.sizes().items()),
            *self.progress,
            *({"step": step, **row} for step in self.unscored for row in scores),
            *(
                {"step": step, "metric": records.TRAINING_LOSS, "value": loss}
                for step, loss in trainer.losses.items()
            ),
        ]

    def sizes(self) -> dict[str, int]:
        parameters = self.trainer.method.parameters()
        if not isinstance(self.trainer, RLTrainer):
            return {"parameters": sum(parameter.numel() for parameter in parameters)}
        trained = sum(parameter.numel() for parameter in parameters if parameter.requires_grad)
        return {"parameters": trained, "updates": self.trainer.updates}

    def finish(self) -> records.Record:
        """Score the method, write its weights and the record, and only then drop the checkpoint."""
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
            **provenance(self.device, self.task.requires + method.requires),
        }
        record = records.Record(self.run, facts, tables)
        if not isinstance(trainer, RLTrainer):
            checkpoints.save(self.run.weights_path(), {"method": method.state_dict()})
        records.write(record)
        self.checkpoint.unlink(missing_ok=True)
        return record
