"""`npsuite rescore`: scoring finished runs again, from their weights."""

from benchmark.config.experiments import wanted_for
from benchmark.config.options import Options
from benchmark.errors import UserError, warn
from benchmark.runner.execute import score
from benchmark.store import records
from benchmark.workflow.plan import make_plan


def rescore(target: str, options: Options) -> None:
    plan = make_plan(options, wanted_for(target)).without_obstacles()
    if not (finished := [run for run in plan.runs if run.record_path.exists()]):
        print(f"None of the runs of {target} was made here, so there are no weights.")
    for run in finished:
        try:
            before = metrics_in(records.read(run))
            after = metrics_in(score(run, "cpu", redo_before=plan.started))
        except UserError as error:
            warn(str(error))
        else:
            added = ", ".join(name for name in after if name not in before)
            print(f"{run}: {f'added {added}' if added else 'it lacked no score'}.")


def metrics_in(record: records.Record) -> list[str]:
    return list({row["metric"]: None for row in records.rows_of(record.tables[records.METRICS])})
