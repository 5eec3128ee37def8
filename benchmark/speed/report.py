"""The speed benchmark as a Markdown table."""

from dataclasses import astuple
from itertools import chain

import torch
from tabulate import tabulate
from tqdm import tqdm

from benchmark.runner.hardware import require
from benchmark.runner.provenance import hardware
from benchmark.speed import cpu, gpu, rl
from benchmark.train import process


def report(device: str) -> str:
    require(device)
    process.configure()
    results = gpu.results() if device == "cuda" else chain(cpu.results(), rl.results())
    rows = [astuple(result) for result in tqdm(results, "Measuring", disable=None, leave=False)]
    table = tabulate(rows, ["Work", "npsuite", "Against", "Ratio", "Target"], tablefmt="github")
    return f"{table}\n\nPyTorch {torch.__version__}; {', '.join(hardware(device).values())}."
