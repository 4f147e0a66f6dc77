"""The `sycobench` command. Each subcommand is a module with `configure` and `execute`."""

from sycobench.cli.entry_point import COMMANDS, main

__all__ = ["COMMANDS", "main"]
