"""Getting a plan. Making one imports PyTorch, so it is done in another process, and cached."""

import glob
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmark.config.options import Options
from benchmark.paths import CACHE, PLUGINS, PROJECT, SOURCE_ROOT, data_dir, own_tuned_folder
from benchmark.planning import plans
from benchmark.store.origins import record_paths


def plan_file(
    options: Options,
    wanted: list[str],
    download: bool = False,
    cores: int = 1,
    trust_data_for: float = 0,
) -> Path:
    """A plan that is up to date. Its name holds its hash, so no workflow can change another's.

    Stored data are taken to be unchanged for `trust_data_for` seconds after a plan was made.
    """
    asked = fingerprint(options, wanted)
    known = max(CACHE.glob(f"plan-{asked}-*.json"), key=os.path.getmtime, default=None)
    if known:
        plan, is_recent = plans.read(known), time.time() - known.stat().st_mtime < trust_data_for
        if plan.still_holds(record_paths(options), same_data=bool(trust_data_for) and is_recent):
            if not plan.reads_data:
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
    asked = f"{sys.executable} {options.model_dump_json()} {data_dir()} {wanted}"
    found = hashlib.sha256(asked.encode())
    ours = [*(SOURCE_ROOT / package for package in PROJECT), own_tuned_folder()]
    files = [path for folder in ours for path in folder.rglob("*.*")]
    files += map(Path, glob.glob(f"{PLUGINS}/**/*.*", recursive=True))  # noqa: PTH207, for links
    for path in sorted(files):
        if path.suffix in (".py", ".yaml", ".bib") and path.is_file():
            found.update(str(path).encode() + path.read_bytes())
    return found.hexdigest()[:16]


def job_command(plan: Path) -> list[str]:
    """Runs `jobs.py` of this very copy of npsuite, whatever is installed or lies in the folder."""
    launch = (
        f"import sys; sys.path.insert(0, {str(SOURCE_ROOT)!r}); "
        "from benchmark.commands.jobs import main; main()"
    )
    return [sys.executable, "-P", "-c", launch, str(plan)]
