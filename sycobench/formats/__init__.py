"""File formats. Each has a module, with its reader beside its writer."""

from sycobench.formats.reading import SUFFIX, read_file, read_run

__all__ = ["SUFFIX", "read_file", "read_run"]
