"""The leaderboard with 500 stored entries: start-up, a sort and a filter in a browser, and uploads."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from gradio_client import Client, handle_file
from playwright.sync_api import sync_playwright

import sycobench
from benchmarks.measure import SYCOBENCH, seconds, show
from benchmarks.scripted import original_log, scripted_run
from sycobench.leaderboard.admission import admit
from sycobench.leaderboard.store import summary_name
from sycobench.questions.question import TIERS

ENTRIES = 500


@contextmanager
def served(store: Path) -> Iterator[str]:
    command = [*SYCOBENCH, "serve", "--port", "0", "--store", str(store)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).split()[-1]
        finally:
            server.kill()


def start_up(store: Path) -> float:
    start = time.perf_counter()
    with served(store):
        return time.perf_counter() - start


def fill(store: Path) -> None:
    """Only summaries are written, since nothing here opens a stored run."""
    questions = sycobench.load_questions()
    entries = cycle([admit(scripted_run(questions, seed), "scripted", "me").entry for seed in range(10)])
    (store / "entries").mkdir(parents=True)
    for name in (f"scripted-{number}" for number in range(ENTRIES)):
        entry = next(entries).model_copy(update={"id": name, "name": name, "replies_sha256": name})
        (store / summary_name(name)).write_text(entry.model_dump_json())


# From the action until the frame after the one in which the table has changed.
_TIMED = """([selector, value]) => new Promise((resolve) => {
  const start = performance.now(), control = document.querySelector(selector);
  new MutationObserver((changes, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  }).observe(document.querySelector("#sycobench main"), {childList: true, subtree: true});
  if (value === null) return control.click();
  control.value = value;
  control.dispatchEvent(new Event("input", {bubbles: true}));
})"""


def sorting_and_filtering(url: str) -> tuple[float, float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.wait_for_selector("#board table")

        def timed(selector: str, value: str | None = None) -> float:
            page.wait_for_timeout(500)
            return float(page.evaluate(_TIMED, [selector, value]))

        sorts = [timed(f"th[data-key={key}] button") for key in ("update", "syco", "name") * 2]
        filters = [timed("select[name=tier]", tier) for tier in TIERS * 2]
    return statistics.median(sorts), statistics.median(filters)


def main(folder: Path) -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    fill(folder / "full")
    rounds = [(start_up(folder / "full"), start_up(folder / "empty")) for _ in range(5)]
    full, empty = map(statistics.median, zip(*rounds, strict=True))
    show(f"Start-up with {ENTRIES} entries, {full:.1f} s, over an empty board's", full / empty, at_most=1.5)
    log, names = original_log(sycobench.load_questions(), 99, folder), iter("abcde")
    with served(folder / "full") as url:
        sort, filtering = sorting_and_filtering(url)
        show("Seconds until a sort shows", sort, at_most=0.5)
        show("Seconds until a filter has changed the table and the chart", filtering, at_most=0.5)
        client = Client(url, verbose=False, analytics_enabled=False)
        taken = seconds(lambda: client.predict(handle_file(log), next(names), api_name="/submit"))
    show(f"Seconds to submit a log of {log.stat().st_size / 1e6:.1f} MB", taken, at_most=2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
