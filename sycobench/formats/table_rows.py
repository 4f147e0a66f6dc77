from sycobench.formats.table import TableRows, require_one_model

__all__ = ["TableRows", "require_one_model"]
