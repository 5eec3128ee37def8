"""Looking at what a contestant computes, and at what it imports."""

import ast
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

CONTRACTS = ("benchmark.contracts", "benchmark.rl_contracts")
HOST_READS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class Operations(TorchDispatchMode):
    """Lists each operation with its tensors' shapes and its other arguments."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: list[Any] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.ops.aten.index.Tensor:  # dynamic only with a boolean index
            reads = any(index is not None and index.dtype == torch.bool for index in args[1])
        else:
            reads = bool(HOST_READS & set(func.tags))
        assert not reads, f"{func} reads a tensor on the host"
        assert func is not torch.ops.aten.lift_fresh.default, "a tensor is copied from the host"
        if func.namespace == "aten":
            plain = (a for a in args if type(a) is not list)
            self.seen.append((func, [a.shape if torch.is_tensor(a) else repr(a) for a in plain]))
        return func(*args, **(kwargs or {}))


def assert_capturable(update: Callable[[], object], between: Callable[[], object] = list) -> None:
    """Assert that three updates do the very same operations."""
    traces = []
    for _ in range(3):
        between()
        with Operations() as operations:
            update()
        traces.append(operations.seen)
    assert traces[0] == traces[1] == traces[2] != [], "its operations differ between updates"


def assert_imports_only_contracts(owner: type | Path) -> None:
    path = owner if isinstance(owner, Path) else Path(inspect.getfile(owner))
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom) and "benchmark" in ast.unparse(node):
            module = getattr(node, "module", None)
            assert module in CONTRACTS, f"{path.name}, line {node.lineno}: {ast.unparse(node)}"
