"""Speed, memory and statistical checks. Run one with `python -m benchmarks.NAME`."""
