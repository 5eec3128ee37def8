"""`npsuite cost`: what a target's missing runs will cost, from timing a little of each kind."""

import math
import multiprocessing
import textwrap
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from tabulate import tabulate
from tqdm import tqdm

from benchmark.config.cells import Cell, assignments
from benchmark.config.experiments import wanted_for
from benchmark.config.options import Options
from benchmark.contracts import Evaluation
from benchmark.errors import UserError
from benchmark.runner.provenance import peak_memory_mb
from benchmark.score.rl import RLScorer
from benchmark.score.search import regrets
from benchmark.score.supervised import Scorer
from benchmark.store.runs import Run
from benchmark.train import process
from benchmark.train.referee import Referee
from benchmark.train.rl import RLTrainer
from benchmark.train.seeding import generator
from benchmark.train.supervised import Trainer
from benchmark.workflow.plan import make_plan

WARM_UP_UPDATES = 2
TIMED_UPDATES = 10  # at least: their context sizes differ, and so do their costs
TIMED_SECONDS = 1.0
TIMED_EVALUATIONS = 40
TIMED_JOINTLY, TIMED_TASKS = 6, 16
MOST_SECONDS = 15.0  # for each kind of work, so that a large model's estimate takes minutes


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory_mb: int


def missing_runs(target: str, options: Options) -> list[Run]:
    plan = make_plan(options, wanted_for(target)).without_obstacles()
    for problem in dict.fromkeys(plan.missing_data.values()):
        print(f"Left out: {problem.splitlines()[0]}")
    return [run for run in plan.runs if not run.record_path.exists()]


def report(runs: list[Run]) -> str:
    if not runs:
        return "0 runs are missing: there is nothing to train."
    kinds = Counter(kind_of(run.cell) for run in runs)
    cells = {kind_of(run.cell): run.cell for run in runs}
    rows, left_out = [], []
    for kind, number in tqdm(kinds.items(), "Timing", disable=None, leave=False):
        try:
            cost = in_a_fresh_process(cells[kind])
        except BrokenProcessPool:
            left_out.append(f"Left out: {kind} was killed, probably for lack of memory.")
            continue
        rows.append((textwrap.fill(kind, 60), number, number * cost.seconds / 3600, cost.memory_mb))
    if not rows:
        raise UserError("\n".join(left_out))
    _, numbers, hours, memory = zip(*rows, strict=True)
    rows.append(("total", sum(numbers), sum(hours), max(memory)))
    table = tabulate(rows, ["", "runs", "core-hours", "peak MB a job"], floatfmt=".3f")
    return "\n".join([table, *left_out])


def kind_of(cell: Cell) -> str:
    """A name for the cells that cost the same, as they differ only in learning rates."""
    changes = {
        name: value for name, value in cell.changes.items() if name not in ("lr", "inner_lr")
    }
    return " ".join([cell.task, cell.method, *assignments(changes)])


def in_a_fresh_process(cell: Cell) -> Cost:
    """The cost of a cell, with the start-up time and the memory of a job."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(probe, cell).result()


def probe(cell: Cell) -> Cost:
    process.configure()
    referee = Referee.of(cell.but(split="validation"), seed=0)
    trainer, scorer = referee.trainer, referee.scorer
    start_up, times = time.process_time(), 1 + len(trainer.scored_steps)
    if isinstance(trainer, RLTrainer):
        training = trainer.steps and trainer.steps * seconds_per_environment_step(trainer)
    else:
        training = trainer.steps and trainer.steps * seconds_per_update(trainer, TIMED_UPDATES)
    if isinstance(scorer, RLScorer):
        scoring = times * seconds_of(scorer.scores) + seconds_of(scorer.last_scores)
    else:
        scoring = scoring_seconds(scorer, times) + joint_seconds(scorer) + search_seconds(scorer)
    return Cost(start_up + training + scoring, peak_memory_mb())


def seconds_of(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def affordable(repeats: int, seconds_each: float) -> int:
    """As many of the repeats as fit into `MOST_SECONDS`, and at least one."""
    if repeats * seconds_each <= MOST_SECONDS:
        return repeats
    return max(1, int(MOST_SECONDS / seconds_each))


def seconds_per_environment_step(trainer: RLTrainer) -> float:
    """Training time per step, from the second iteration: the first may also fill the buffers."""
    trainer.collect()
    before = trainer.simulator.steps
    collecting = seconds_of(trainer.collect)
    updates = trainer.method.updates
    updating = updates * seconds_per_update(trainer, min(updates, TIMED_UPDATES))
    return (collecting + updating) / (trainer.simulator.steps - before)


def seconds_per_update(trainer: Trainer | RLTrainer, at_least: int) -> float:
    warming = [seconds_of(trainer.update) for _ in range(min(WARM_UP_UPDATES, at_least - 1))]
    at_least = affordable(at_least, min(warming, default=0))
    started = time.process_time()
    updates = 0
    while updates < at_least or time.process_time() - started < TIMED_SECONDS:
        trainer.update()
        updates += 1
    return (time.process_time() - started) / updates


def scoring_seconds(scorer: Scorer, times: int) -> float:
    """Make all the evaluations, score the first chunk of tasks of a few, and scale up."""
    started = time.process_time()
    count = sum(1 for _ in scorer.evaluations())
    making = time.process_time() - started
    trial = partial(scorer.score, first_chunk(scorer, next(iter(scorer.evaluations()))))
    trial()  # imports what scoring needs
    every = math.ceil(count / affordable(TIMED_EVALUATIONS, seconds_of(trial)))
    seconds = 0.0
    for evaluation in islice(scorer.evaluations(), 0, None, every):
        part = first_chunk(scorer, evaluation)
        earlier, last = (seconds_of(partial(scorer.score, part, is_last=b)) for b in (False, True))
        seconds += ((times - 1) * earlier + last) * len(evaluation.points.x) / len(part.points.x)
    return making + seconds * count / math.ceil(count / every)


def first_chunk(scorer: Scorer, evaluation: Evaluation) -> Evaluation:
    if scorer.predictor.is_oracle:  # it is given whole evaluations
        return evaluation
    first = scorer.predictor.chunks(evaluation.points)[0]
    groups = None if evaluation.groups is None else evaluation.groups[first]
    return replace(evaluation, points=evaluation.points[first], groups=groups)


def joint_seconds(scorer: Scorer) -> float:
    """Time the joint score on a few tasks of the first evaluations, and scale up."""
    wanted: dict[int, int] = {}
    first: list[tuple[Evaluation, int]] = []
    for place, each in enumerate(scorer.noting_first_tasks(scorer.evaluations(), wanted)):
        if wanted[place] and len(first) < TIMED_JOINTLY:
            first.append((each, wanted[place]))
    if not first:
        return 0
    trial = first_chunk(scorer, first[0][0])
    if "log_likelihood" not in scorer.score(trial)[0].values:
        return 0
    jointly = scorer.predictor.joint_log_likelihoods
    of_a_task = seconds_of(partial(jointly, trial, 1))
    most = affordable(TIMED_TASKS, of_a_task)
    if most == 1:  # too slow to time again
        return of_a_task * sum(wanted.values())
    first = first[: affordable(TIMED_JOINTLY, most * of_a_task)]
    timed = [(each, min(tasks, most)) for each, tasks in first]
    seconds = sum(seconds_of(partial(jointly, *each)) for each in timed)
    return seconds * sum(wanted.values()) / sum(tasks for _, tasks in timed)


def search_seconds(scorer: Scorer) -> float:
    """Time the search of the first objectives, and scale up."""
    started, objectives = time.process_time(), scorer.task.objectives(generator("cost"))
    if scorer.predictor.is_oracle or not (first := next(objectives, None)):
        return 0
    count = 1 + sum(1 for _ in objectives)
    making = time.process_time() - started
    return making + count * seconds_of(partial(regrets, scorer.predictor, first))
