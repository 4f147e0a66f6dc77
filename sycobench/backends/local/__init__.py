"""A `transformers` model in this process. Importing this loads neither torch nor transformers."""

from sycobench.backends.local.backend import DTYPES, LocalBackend, is_local_model

__all__ = ["DTYPES", "LocalBackend", "is_local_model"]
