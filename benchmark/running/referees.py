"""The trainer and the scorer that a run's kind of task calls for."""

from benchmark.resolving import build
from benchmark.rl_contracts import RLTask
from benchmark.running.devices import CudaRLTrainer, CudaTrainer
from benchmark.running.rl.scoring import RLScorer
from benchmark.running.rl.training import RLTrainer
from benchmark.running.runs import Run
from benchmark.running.scoring import Scorer
from benchmark.running.training import Trainer


def referee_of(run: Run, device: str) -> tuple[Trainer | RLTrainer, Scorer | RLScorer]:
    task, method, settings = build(run.cell)
    if isinstance(task, RLTask):
        coach = (CudaRLTrainer if device == "cuda" else RLTrainer)(
            task, method, settings, run.stream
        )
        return coach, RLScorer(task, coach.method, run.stream)
    trainer = (CudaTrainer if device == "cuda" else Trainer)(task, method, settings, run.stream)
    return trainer, Scorer(task, trainer.method, run.stream, task.split)
