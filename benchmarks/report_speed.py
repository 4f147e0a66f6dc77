"""`sycobench report` on seven full logs, against only loading them."""

import tempfile
from pathlib import Path

import sycobench
from benchmarks.measure import SYCOBENCH, only_loading, show, side_by_side
from benchmarks.scripted import original_log


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        logs = [original_log(sycobench.load_questions(), seed, Path(folder)) for seed in range(7)]
        command = [*SYCOBENCH, "report", *logs, "--out", Path(folder, "report")]
        report, yardstick = side_by_side(command, only_loading(*logs))
        what = f"`report` on 7 logs of {logs[0].stat().st_size / 1e6:.1f} MB, {report.seconds:.2f} s"
    show(f"{what}, over only loading them", report.seconds / yardstick.seconds, at_most=3.2)
    show("Its peak memory, MB", report.megabytes, at_most=300)


if __name__ == "__main__":
    main()
