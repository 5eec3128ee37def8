"""Training on a GPU: each seed has its own stream, generators and captured update."""

from typing import Any

import torch
from torch import Tensor

from benchmark.contracts import Method, MethodSettings, Task
from benchmark.errors import UserError
from benchmark.running.training import Trainer

WARM_UP_UPDATES = 3  # real updates, which allocate Adam's state and cuBLAS's workspace


def require(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError(f"The device is cuda, but PyTorch {torch.__version__} finds no GPU.")


class CudaTrainer(Trainer):
    """Replays the update as a CUDA graph, if the method is capturable. Batches are drawn in it."""

    def __init__(
        self, task: Task, method: type[Method], settings: MethodSettings, stream: tuple[str, int]
    ) -> None:
        self.cuda_stream = torch.cuda.Stream()
        self.graph: torch.cuda.CUDAGraph | None = None
        self.eager_updates = 0
        with torch.cuda.stream(self.cuda_stream):
            super().__init__(task, method, settings, stream, device="cuda")

    def advance(self) -> None:
        with torch.cuda.stream(self.cuda_stream):
            super().advance()

    def update(self) -> Tensor:
        if not self.method.capturable or self.eager_updates < WARM_UP_UPDATES:
            self.eager_updates += 1
            return super().update()
        if self.graph is None:
            self.graph = torch.cuda.CUDAGraph()
            self.graph.register_generator_state(self.data)
            self.graph.register_generator_state(self.method.noise)
            with torch.cuda.graph(self.graph, stream=self.cuda_stream):  # records, runs nothing
                self.captured_loss = super().update()
        self.graph.replay()
        return self.captured_loss

    def synchronize(self) -> None:
        self.cuda_stream.synchronize()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        with torch.cuda.stream(self.cuda_stream):
            super().load_state_dict(state)


TRAINERS = {"cpu": Trainer, "cuda": CudaTrainer}
