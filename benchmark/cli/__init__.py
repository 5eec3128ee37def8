"""The `npsuite` command."""

from benchmark.cli.app import main

__all__ = ["main"]
