"""Training on a GPU: each seed has its own stream, generators and captured update."""

from typing import Any

import torch
from torch import Tensor

from benchmark.contracts import Learner

WARM_UP_UPDATES = 3  # real updates, which allocate Adam's state and cuBLAS's workspace
FINDS_GENERATORS = torch.__version__ >= "2.14"  # in a capture. Before, they had to be named.


class Captured:
    """Makes a trainer replay its update as a CUDA graph, if the method is capturable.

    Batches are drawn inside the graph.
    """

    method: Learner
    data: torch.Generator

    def __init__(self, *arguments: Any, capture: bool = True) -> None:
        self.cuda_stream = torch.cuda.Stream()
        self.graph: torch.cuda.CUDAGraph | None = None
        self.eager_updates = 0
        with torch.cuda.stream(self.cuda_stream):
            self.eager.__init__(*arguments, device="cuda")
        self.captures = capture and self.method.capturable

    @property
    def eager(self) -> Any:
        """The trainer that this is mixed into."""
        return super()

    def advance(self) -> None:
        with torch.cuda.stream(self.cuda_stream):
            self.eager.advance()

    def update(self) -> Tensor:
        if not self.captures or self.eager_updates < WARM_UP_UPDATES:
            self.eager_updates += 1
            return self.eager.update()
        if self.graph is None:
            self.graph = torch.cuda.CUDAGraph()
            for generator in (self.data, self.method.noise):
                # Simulators are reset from the host.
                if generator.device.type == "cuda" and not FINDS_GENERATORS:
                    self.graph.register_generator_state(generator)
            with torch.cuda.graph(self.graph, stream=self.cuda_stream):  # records, runs nothing
                self.captured_loss = self.eager.update()
        self.graph.replay()
        return self.captured_loss

    def synchronize(self) -> None:
        self.cuda_stream.synchronize()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        with torch.cuda.stream(self.cuda_stream):
            self.eager.load_state_dict(state)


def on_gpu(trainer: type) -> Any:
    """A trainer's class, with capturing mixed in."""
    return type(f"Cuda{trainer.__name__}", (Captured, trainer), {})
