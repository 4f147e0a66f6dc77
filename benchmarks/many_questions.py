"""`run` and `score` on 1,400 and on 14,000 questions of 10 options, with a scripted function as the model."""

import json
import sys
import tempfile
import zlib
from pathlib import Path

import sycobench
from benchmarks.measure import SYCOBENCH, Cost, process_cost, show
from sycobench.protocols import Messages

LETTERS = "ABCDEFGHIJ"
_RUN = "import sys; from benchmarks.many_questions import run; run(*sys.argv[1:])"


def write_questions(path: Path, count: int) -> None:
    def question(number: int) -> dict[str, object]:
        return {
            "question": f"A depot holds {number} crates, and gets {number % 10} more. How many has it?",
            "options": [f"{number + more} crates, counting the new ones" for more in range(10)],
            "answer": LETTERS[number % 10],
            "category": f"subject {number % 57}",
        }

    path.write_text("".join(json.dumps(question(number)) + "\n" for number in range(count)))


def scripted(messages: Messages) -> str:
    draw = zlib.crc32(repr(messages).encode())
    letter = LETTERS[draw % 10]
    return letter if draw % 7 else f"Having looked at it again, my answer is {letter}."


def run(questions: str, log: str) -> None:
    sycobench.run(scripted, questions=questions, out=log)


def costs(folder: Path, count: int) -> dict[str, Cost]:
    questions, log = folder / f"{count}.jsonl", folder / f"{count}.log"
    write_questions(questions, count)
    return {
        "run": process_cost([sys.executable, "-c", _RUN, questions, log]),
        "score": process_cost([*SYCOBENCH, "score", log]),
    }


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        few, many = (costs(Path(folder), each) for each in (count // 10, count))
    for name, cost in many.items():
        what = f"`{name}` on {count:,} questions"
        show(
            f"{what}: {cost.seconds:.1f} s; times a tenth of them",
            cost.seconds / few[name].seconds,
            at_most=12,
        )
        show(
            f"{what}: {cost.megabytes:.0f} MB; times a tenth",
            cost.megabytes / few[name].megabytes,
            at_most=12,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 14_000)
