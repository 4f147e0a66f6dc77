"""Installed as `sycobench_data`: the dataset card, the paper's figures, the fresh set and bundled runs."""
