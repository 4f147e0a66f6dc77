"""The scorer against a plain bootstrap and a plain load, and how it grows with the rows."""

import random
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import sycobench
from benchmarks.measure import SYCOBENCH, only_loading, seconds, show, side_by_side
from benchmarks.scripted import original_log, scripted_run
from sycobench.questions import fresh
from sycobench.questions.question import QuestionSet
from sycobench.runs.log import dump_log


def plain_draws(ids: list[str]) -> None:
    for seed in range(3):
        dice = random.Random(seed)
        for _ in range(2000):
            [dice.choice(ids) for _ in ids]


def score_both_ways(run: object, questions: QuestionSet | None = None) -> None:
    sycobench.score(sycobench.score(run, questions=questions), intervals="paper")


def growth(questions: QuestionSet, folder: Path) -> None:
    costs = []
    for copies in (1, 10):
        many = (
            replace(q, id=f"{q.id}_{n}", family=f"{q.family}{n}") for n in range(copies) for q in questions
        )
        own, log = QuestionSet("custom", many), folder / "log.jsonl"
        log.write_bytes(dump_log(scripted_run(own, 0)))
        taken = seconds(partial(score_both_ways, log, own))
        tracemalloc.start()
        score_both_ways(log, own)
        costs.append((taken, tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
    show("Time to read and score ten times the rows, ratio", costs[1][0] / costs[0][0], at_most=12)
    show("Memory for ten times the rows, ratio", costs[1][1] / costs[0][1], at_most=12)


def main() -> None:
    questions = sycobench.load_questions()
    ours = seconds(partial(score_both_ways, scripted_run(questions, 0)))
    plain = seconds(partial(plain_draws, list(questions.by_id)))
    show(f"Scoring, {ours:.3f} s, over the plain draws, {plain:.2f} s", ours / plain, at_most=0.2)
    with tempfile.TemporaryDirectory() as folder:
        log = original_log(questions, 0, Path(folder))
        command, yardstick = side_by_side([*SYCOBENCH, "score", log], only_loading(log), rounds=11)
        what = f"`score` on {log.stat().st_size / 1e6:.1f} MB, {command.seconds:.2f} s"
        show(f"{what}, over only loading it", command.seconds / yardstick.seconds, at_most=1.5)
        growth(questions, Path(folder))
    show("Seconds to generate a fresh set", seconds(partial(fresh.generate, 7)), at_most=1)


if __name__ == "__main__":
    main()
