"""Whether the leaderboard's memory levels off: python -m benchmarks.board_memory [UPLOADS]"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from gradio_client import Client, handle_file

import sycobench
from benchmarks.measure import SYCOBENCH, show
from benchmarks.scripted import original_log


def megabytes_after_each_upload(folder: Path, uploads: int) -> list[float]:
    """Each upload has a name of its own, so each stays on the board."""
    log = original_log(sycobench.load_questions(), 0, folder)
    command = [*SYCOBENCH, "serve", "--port", "0", "--store", str(folder / "store")]
    environment = os.environ | {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_TEMP_DIR": str(folder / "cache")}
    sizes = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = next(iter(server.stdout or ())).split()[-1]
            client = Client(url, verbose=False, analytics_enabled=False)
            for number in range(uploads):
                client.predict(handle_file(log), f"scripted {number}", api_name="/submit")
                sizes.append(psutil.Process(server.pid).memory_info().rss / 2**20)
        finally:
            server.kill()
    return sizes


def main(folder: Path, uploads: int) -> None:
    sizes, tenth = megabytes_after_each_upload(folder, uploads), uploads // 10
    medians = [statistics.median(sizes[start : start + tenth]) for start in range(0, 10 * tenth, tenth)]
    print(f"Median MB in each tenth of {uploads} uploads:", *(f"{size:.0f}" for size in medians))
    show("The last tenth over the fifth", medians[9] / medians[4], at_most=1.05)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
