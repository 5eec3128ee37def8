"""`npsuite rescore`: giving finished runs the scores that they lack, from their weights."""

from dataclasses import replace

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.experiments import wanted_for
from benchmark.config.options import Options
from benchmark.errors import UserError, warn
from benchmark.execution.attempts import write_scores_by_task
from benchmark.execution.runner import exclusive
from benchmark.planning.planner import make_plan
from benchmark.running import process
from benchmark.running.referee import Referee
from benchmark.running.scoring import Scorer
from benchmark.store import checkpoints, records
from benchmark.store.runs import Run


def rescore(target: str, options: Options) -> None:
    process.configure()
    plan = make_plan(options, wanted_for(target))
    for name in plan.obstacles:
        plan.check(name)
    uses = {run.name: (cell, run) for cell, run in plan.uses() if not catalog.is_rl(cell.task)}
    own = [
        (cell, run) for cell, run in uses.values() if not run.origin and run.record_path.exists()
    ]
    for cell, run in own:
        try:
            with exclusive(run, wait=False):
                added = add_scores(cell, run)
        except UserError as error:
            warn(str(error))
        else:
            print(f"{run}: {'added ' + ', '.join(added) if added else 'it lacks no score'}.")
    if not own:
        print(f"None of the supervised runs of {target} was made here, so there are no weights.")


def add_scores(cell: Cell, run: Run) -> list[str]:
    """Score a run again, and add the metrics that its record lacks. No recorded value changes."""
    record = records.read(run)
    if record.facts["status"] != "finished":
        return []
    if not run.weights_path.exists():
        raise UserError(f"{run} has no weights. Train it again: {run.command} --force")
    referee = Referee.of(cell, run.seed)
    try:
        referee.trainer.method.load_state_dict(checkpoints.load(run.weights_path)["method"])
    except RuntimeError:
        raise UserError(f"The weights of {run} do not fit today's layers.") from None
    rows = records.rows_of(record.tables[records.METRICS])
    known, last = {row["metric"] for row in rows}, rows[0]["step"]
    assert isinstance(referee.scorer, Scorer)
    scores = referee.scorer.scores(is_last=True) + referee.scorer.last_scores()
    new = [{"step": last, **row} for row in scores if row["metric"] not in known]
    write_scores_by_task(referee, run)
    if new:
        metrics = records.as_csv([rows[0], *new, *rows[1:]])
        records.write(replace(record, tables=record.tables | {records.METRICS: metrics}))
    return list(dict.fromkeys(row["metric"] for row in new))
