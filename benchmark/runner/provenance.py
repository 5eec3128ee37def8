"""What made a record: code, libraries and hardware. Nothing here names a person or a machine."""

import json
import platform
import re
import resource
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

from benchmark.paths import PROJECT, SOURCE_ROOT
from benchmark.store.notes import now

PACKAGES = ("npsuite", "torch", "numpy", "scipy", "pydantic")


def provenance(device: str, also: tuple[str, ...] = ()) -> dict[str, Any]:
    installed = {name: _distribution(name) for name in PACKAGES + also}
    return {
        "commit": commit(),
        "packages": {"python": platform.python_version()}
        | {name: found.version for name, found in installed.items() if found},
        "blas": blas(),
        "hardware": hardware(device),
        "finished": now(),
        "peak_memory_mb": peak_memory_mb(),
    }


def commit() -> str | None:
    """The git commit of the checkout, marked if it is edited, or of the URL that pip installed."""
    if (SOURCE_ROOT / ".git").exists() and shutil.which("git"):
        head = _git("rev-parse", "--verify", "--quiet", "HEAD")
        return (
            head + ("-dirty" if _git("status", "--porcelain", *PROJECT) else "") if head else None
        )
    installed = _distribution("npsuite")
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def blas() -> str:
    """The library of PyTorch's matrix products, such as mkl or open."""
    found = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
    return found[1] if found else "unknown"


def hardware(device: str) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    found = {"device": device, "cpu": model[1] if model else platform.machine()}
    found["instructions"] = torch.backends.cpu.get_cpu_capability()
    return found | ({"gpu": torch.cuda.get_device_name()} if device == "cuda" else {})


def peak_memory_mb() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 10**6


def _distribution(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=SOURCE_ROOT, capture_output=True, text=True).stdout.strip()
