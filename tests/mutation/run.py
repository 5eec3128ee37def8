"""The mutation test of replay. It makes each edit in a copy of the source, and asks the store.

Each edit meets three kinds of record: shipped, a user's new one, and one from the first release.
Run it as: python tests/mutation/run.py [PART OF A FILE'S NAME]
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import torch._dynamo  # noqa: F401, imported once here and not in each process
from edits import CHANGING, HARMLESS

SOURCE = Path(__file__).resolve().parents[2]
BYSTANDERS = {
    False: "cheetah zero_action",
    True: "mixture_curve cnp",
}  # by whether the edit is of RL


def standard(name):
    """The cell of these words that is shipped and that the first release could have made."""
    from benchmark.config.resolving import resolve
    from benchmark.store.finding import same_settings
    from benchmark.store.manifests import published_in
    from benchmark.store.replay.released import cell_then

    task, method = name.split()
    rows = [row for manifest in published_in("published") for row in manifest.rows]
    cells = [row.cell for row in rows if not row.needs]
    alike = (cell for cell in cells if (cell.task, cell.method) == (task, method))
    known_then = (cell for cell in alike if same_settings(cell_then(cell), cell))
    shipped = min(known_then, key=lambda cell: len(cell.changes))
    return resolve(task, method, "standard", shipped.changes).but(data=shipped.data)


def keep_records(name):
    """A record of the cell as this release keeps it, and one as the first did. None is trained."""
    from benchmark.store import records
    from benchmark.store.replay import released, traces
    from benchmark.store.runs import Run

    cell = standard(name)
    own = records.Record(Run(cell=cell, seed=0, origin="own"), {}, {}, traces.as_json(cell))
    records.write(own)
    then = Run(cell=released.cell_then(cell), seed=0, origin="released")
    records.write(replace(own, run=then, trace=None))


def reasons(name):
    """For each kind of record, why it is refused: None if it is used."""
    from benchmark.store.finding import Store

    cell, found = standard(name), {}
    for origin in ("published", "own", "released"):
        store = Store([origin])
        run = store.find(cell, 0)
        found[origin] = None if run else store.find_older(cell, 0)[1]
        assert not run or run.cell.key != cell.key or name in BYSTANDERS.values(), "not hashed"
    return found


def in_a_copy(job):
    """Make an edit, if one is given, and then call a function on each name."""
    edit, function, names = job
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for package in ("benchmark", "baselines"):
            shutil.copytree(SOURCE / package, copy / package, symlinks=True)
        (copy / "results").symlink_to(SOURCE / "results")
        if edit:
            text = (copy / edit.file).read_text()
            assert edit.old in text, f"{edit.file} no longer holds {edit.old!r}"
            (copy / edit.file).write_text(text.replace(edit.old, edit.new))
        sys.path.insert(0, folder)
        from benchmark.running import process

        assert process.__file__.startswith(folder)
        process.configure()
        return list(map(function, names))


def bystander(edit):
    """A cell of the other kind of task, which the edit cannot affect."""
    if edit.file.endswith(("running/referee.py", "running/seeding.py")):
        return []
    return [BYSTANDERS[edit.cell.split()[0] in ("point_robot", "cheetah", "humanoid")]]


def main(part=""):
    edits = [edit for edit in CHANGING + HARMLESS if part in edit.file]
    names = sorted({*BYSTANDERS.values(), *(edit.cell for edit in edits)})
    jobs = [(edit, reasons, [edit.cell, *bystander(edit)]) for edit in edits]
    right = {True: [], False: []}
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        pool.map(in_a_copy, [(None, keep_records, names[half::2]) for half in (0, 1)], 1)
        for edit, (own, *others) in zip(edits, pool.imap(in_a_copy, jobs), strict=True):
            changes = edit in CHANGING
            refusals = [reason for reason in own.values() if reason]
            is_right = len(refusals) == (len(own) if changes else 0)
            # An edit that merely breaks the code would be refused too.
            is_right &= not any("replay fails" in reason for reason in refusals)
            is_right &= not any(reason for other in others for reason in other.values())
            right[changes].append(is_right)
            outcome = "; ".join(dict.fromkeys(refusals)) or "kept"
            print(f"{'ok' if is_right else 'WRONG':6}{edit.file}: {edit.new!r:.50} -> {outcome}")
            if not is_right:
                print(" " * 5, own, *others)
    print(f"Refused {sum(right[True])} of {len(right[True])} edits that change behaviour.")
    print(f"Kept {sum(right[False])} of {len(right[False])} harmless edits.")
    return not all(right[True] + right[False])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(main(*sys.argv[1:]))
