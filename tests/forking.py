"""Running Python commands in forks of a process that has imported the slow libraries.

None of npsuite is imported there, so each command finds its own copy, as a new process would.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["torch.utils.tensorboard", "seaborn", "snakemake.cli", "pytest"])


def run(command, folder):
    """The exit status, and all that was printed."""
    with tempfile.NamedTemporaryFile("r") as log:
        if command[0] != sys.executable:
            status = subprocess.call(command, cwd=folder, stdout=log, stderr=log)
            log.seek(0)
            return status, log.read()
        arguments = list(map(str, command[1:])), folder, dict(os.environ), log.name
        process = CONTEXT.Process(target=python, args=arguments)
        process.start()
        process.join(600)
        process.kill()
        return process.exitcode, log.read()


def python(words, folder, environment, log):
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    option, program, *sys.argv[1:] = words
    if option == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {})
