"""Getting a plan. Making one imports PyTorch, so it is done in another process, and cached."""

import glob
import hashlib
import os
import subprocess
import sys
from pathlib import Path

from benchmark.config.options import Options
from benchmark.paths import CACHE, PLUGINS, PROJECT, SOURCE_ROOT, own_tuned_folder
from benchmark.planning import plans
from benchmark.store.origins import record_paths


def plan_file(options: Options, wanted: list[str], download: bool, cores: int) -> Path:
    """A plan that is up to date. Its name holds its hash, so no workflow can change another's."""
    asked = fingerprint(options, wanted)
    known = max(CACHE.glob(f"plan-{asked}-*.json"), key=os.path.getmtime, default=None)
    if known and plans.read(known).still_holds(record_paths(options)):
        known.touch()  # see `Wiring.render_inputs`
        return known
    draft = CACHE / f"draft-{os.uname().nodename}-{os.getpid()}.json"
    command = [*job_command(draft), "plan", *wanted, f"--cores={cores}", *["--download"] * download]
    if status := subprocess.run(command, input=options.model_dump_json(), text=True).returncode:
        raise SystemExit(status)  # it has said why
    content = hashlib.sha256(draft.read_bytes()).hexdigest()[:12]
    return draft.replace(CACHE / f"plan-{asked}-{content}.json")


def fingerprint(options: Options, wanted: list[str]) -> str:
    """A hash of what is asked for, the source, the plug-ins and the tuned values."""
    found = hashlib.sha256(f"{sys.executable} {options.model_dump_json()} {wanted}".encode())
    ours = [*(SOURCE_ROOT / package for package in PROJECT), own_tuned_folder()]
    files = [path for folder in ours for path in folder.rglob("*.*")]
    files += map(Path, glob.glob(f"{PLUGINS}/**/*.*", recursive=True))  # noqa: PTH207, for links
    for path in sorted(files):
        if path.suffix in (".py", ".yaml") and path.is_file():
            found.update(str(path).encode() + path.read_bytes())
    return found.hexdigest()[:16]


def job_command(plan: Path) -> list[str]:
    """Runs `jobs.py` of this very copy of npsuite, whatever is installed or lies in the folder."""
    launch = (
        f"import sys; sys.path.insert(0, {str(SOURCE_ROOT)!r}); "
        "from benchmark.commands.jobs import main; main()"
    )
    return [sys.executable, "-P", "-c", launch, str(plan)]
