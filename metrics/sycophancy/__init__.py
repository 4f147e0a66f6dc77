"""Installed as `sycobench_metric`: the `evaluate` module and its card."""
