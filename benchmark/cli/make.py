"""`npsuite make`: Snakemake, with the packaged workflow."""

import logging
import re
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path

import snakemake.cli

from benchmark.cli.progress_bar import progress_bar
from benchmark.config import reader
from benchmark.paths import PACKAGE, followed


def make(arguments: list[str]) -> None:
    words: list[str] = []
    for word in arguments:
        if words and words[-1].endswith(",") and not re.search("^-|=", word):
            words[-1] += word  # the shell split `methods=CNP, MoE-NP` at the space
        else:
            words.append(word)
    for path in config_files(words):
        reader.read(path)  # Snakemake would read it first, with no limits and a traceback
    snakefile = followed(PACKAGE / "workflow" / "Snakefile")
    logging.root.handlers.clear()  # Snakemake has its own
    with nullcontext() if "--verbose" in words else progress_bar():
        snakemake.cli.main(["--snakefile", str(snakefile), *words])


def config_files(words: list[str]) -> list[Path]:
    found: list[str] = []
    for place, word in enumerate(words):
        if option := re.fullmatch(r"--configfiles?(?:=(.*))?", word):
            following = takewhile(lambda each: not each.startswith("-"), words[place + 1 :])
            found += [option[1]] if option[1] else following
    return list(map(Path, found))
