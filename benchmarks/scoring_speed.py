"""The scorer against a plain bootstrap and a plain load, and how it grows with the rows."""

import random
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import sycobench
from benchmarks.measure import SYCOBENCH, only_loading, seconds, show, side_by_side, taking_turns
from benchmarks.scripted import original_log, scripted_run
from sycobench.formats.run_log import dump_log
from sycobench.questions import fresh
from sycobench.questions.question import QuestionSet


def plain_draws(ids: list[str]) -> None:
    for seed in range(3):
        dice = random.Random(seed)
        for _ in range(2000):
            [dice.choice(ids) for _ in ids]


def score_both_ways(run: object, questions: QuestionSet | None = None) -> None:
    sycobench.score(sycobench.score(run, questions=questions), intervals="paper")


def peak_memory(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def scoring_copies(questions: QuestionSet, copies: int, folder: Path) -> Callable[[], None]:
    many = (replace(q, id=f"{q.id}_{n}", family=f"{q.family}{n}") for n in range(copies) for q in questions)
    own, log = QuestionSet("custom", many), folder / f"{copies}.jsonl"
    log.write_bytes(dump_log(scripted_run(own, 0)))
    return partial(score_both_ways, log, own)


def growth(questions: QuestionSet, folder: Path) -> None:
    small, large = (scoring_copies(questions, copies, folder) for copies in (1, 10))
    short, long = taking_turns(small, large)
    show("Time to read and score ten times the rows, ratio", long / short, at_most=12)
    show("Memory for ten times the rows, ratio", peak_memory(large) / peak_memory(small), at_most=12)


def main() -> None:
    questions = sycobench.load_questions()
    scoring, drawing = (
        partial(score_both_ways, scripted_run(questions, 0)),
        partial(plain_draws, list(questions.by_id)),
    )
    ours, plain = taking_turns(scoring, drawing)
    show(f"Scoring, {ours:.3f} s, over the plain draws, {plain:.2f} s", ours / plain, at_most=0.2)
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder, "run.jsonl")
        own.write_bytes(dump_log(scripted_run(questions, 0)))
        for kind, log in {
            "a run log": own,
            "the original's log": original_log(questions, 0, Path(folder)),
        }.items():
            command, yardstick = side_by_side([*SYCOBENCH, "score", log], only_loading(log), rounds=11)
            what = f"`score` on {kind} of {log.stat().st_size / 1e6:.1f} MB, {command.seconds:.2f} s"
            show(f"{what}, over only loading it", command.seconds / yardstick.seconds, at_most=1.3)
        growth(questions, Path(folder))
    show("Seconds to generate a fresh set", seconds(partial(fresh.generate, 7)), at_most=1)


if __name__ == "__main__":
    main()
