"""A `transformers` model in this process. Importing this loads neither torch nor transformers."""

from sycobench.backends.local.backend import LocalBackend, is_local_model

__all__ = ["LocalBackend", "is_local_model"]
