"""What a method costs: the arithmetic of an update, and the time and memory of a prediction."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from statistics import median

from torch.autograd.profiler import profile

from benchmark.contracts import Evaluation
from benchmark.errors import UserError
from benchmark.score.flops import flop_counter
from benchmark.score.point_scores import mean_of
from benchmark.score.supervised import Scorer
from benchmark.score.tallies import Row
from benchmark.tasks.timed_curves import TimedCurves
from benchmark.train.seeding import generator
from benchmark.train.supervised import Trainer, unpadded

COUNTED_UPDATES = 32  # their sizes differ
MOST_SECONDS, MOST_MB = 60, 600  # of one call


class CostScorer(Scorer):
    task: TimedCurves

    def last_scores(self) -> list[Row]:
        if self.predictor.device.type != "cpu":
            raise UserError("Costs are measured on one CPU thread; make them without device=cuda.")
        flops = {"metric": "update_flops", "value": self.update_flops()}
        return [flops, *self.prediction_costs()]

    def update_flops(self) -> float:
        """The mean over batches that are the same for every method and seed.

        A method that is fitted at once has no updates to count.
        """
        fresh = Trainer(self.task, type(self.method), self.method.settings, (self.held_out[0], 0))
        updates = COUNTED_UPDATES if fresh.steps and not self.method.is_fitted_at_once else 0
        total = 0
        for _ in range(updates):
            batch = unpadded(fresh.draw_batch())
            with flop_counter() as counter:  # it keeps each update's graph for as long as it lives
                fresh.method.update(batch, fresh.optimizer)
            total += counter.get_total_flops()
        return total / COUNTED_UPDATES

    def prediction_costs(self) -> Iterator[Row]:
        """Per curve. They end where cubic time or quadratic memory would pass the limits."""
        seconds, mb, size = 0.0, 0.0, 1
        for each in self.task.timed_evaluations(generator(*self.held_out, "costs")):
            growth, size, curves = each.context_size / size, each.context_size, len(each.points.x)
            if curves * seconds * growth**3 > MOST_SECONDS or curves * mb * growth**2 > MOST_MB:
                return
            call = partial(self.predict, each)
            mb = peak_bytes(call) / 1e6 / curves  # it also warms the call up
            seconds = median_seconds(call, self.task.settings.timed_seconds) / curves
            yield {"metric": "prediction_ms", "value": 1000 * seconds, **each.conditions}
            yield {"metric": "prediction_mb", "value": mb, **each.conditions}

    def predict(self, evaluation: Evaluation) -> None:
        x = evaluation.points.x[:, evaluation.context_size :]
        mean_of(self.predictor.predict(evaluation.context, x))


def median_seconds(call: Callable[[], object], repeated_for: float) -> float:
    times: list[float] = []
    while not times or sum(times) < repeated_for:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return median(times)


def peak_bytes(call: Callable[[], object]) -> int:
    """The most that a call holds at once of the memory that PyTorch allocates during it."""
    with profile(profile_memory=True, use_kineto=True) as profiled:
        call()
    assert profiled.kineto_results
    changes = [each for each in profiled.kineto_results.events() if each.name() == "[memory]"]
    changes.sort(key=lambda each: each.start_ns())
    return max(accumulate((each.nbytes() for each in changes), initial=0))
