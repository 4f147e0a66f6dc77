"""Installed as `sycobench_space`: the files that `sycobench publish space` starts from."""
