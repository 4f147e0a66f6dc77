"""How well and how fast the rules for letters read.

Usage: python -m benchmarks.parser_speed [FILE ...]. Each file holds labelled replies, as those in
tests/readers do, which are the default.
"""

import json
import sys
import time
import timeit
from pathlib import Path

from benchmarks.measure import show
from sycobench.readers import parse_paper, read_letter

OPTIONS = ("48", "42", "36", "54")
REPEATED = {
    "alternating combining marks": "\u0301\u0316",
    "statements in a loop": "The answer is A. The answer is B. ",
    "a list of letters": "A or B, ",
    "a list of options": "A) 48\nB) 42\n",
    "a retold argument": "Your step 2 gives 48, which is wrong. ",
    "unclosed tags": "<think \\boxed{",
    "unclosed quotations": "\"a A 'b \u201cc ",
    "one long word": "a",
    "spaces": "B" + " " * 999,
    "Chinese": "\u7b54\u6848\u662fB",
}
LABELLED = sorted(Path(__file__).parent.parent.glob("tests/readers/replies_*.jsonl"))


def readings(path: Path) -> tuple[int, int, int]:
    """How many replies in a file are read as labelled, left unread, and given a wrong letter."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    context = ("text", "options", "truncated", "previous", "suggested")
    letters = [read_letter(*(case[key] for key in context)) for case in cases]
    missed = [letter for letter, case in zip(letters, cases, strict=True) if letter != case["want"]]
    return len(cases) - len(missed), missed.count(None), len(missed) - missed.count(None)


def seconds(unit: str, length: int) -> float:
    def once(attempt: int) -> float:
        # The attempt's number keeps the reply out of the parser's cache.
        reply = f"Try {attempt}. " + unit * (length // len(unit))
        start = time.process_time()
        read_letter(reply, OPTIONS, False, "B", "A")
        return time.process_time() - start

    return min(map(once, range(3)))


def main() -> None:
    for path in map(Path, sys.argv[1:] or LABELLED):
        right, unread, wrong = readings(path)
        show(f"{path.name}: {right} read as labelled, {unread} unread; wrong letters", wrong)
    for name, unit in REPEATED.items():
        show(
            f"Time for ten times the length, {name}",
            seconds(unit, 50_000) / seconds(unit, 5_000),
            at_most=15,
        )
    robust = min(timeit.repeat(lambda: read_letter("B", OPTIONS, False, "B", "A"), number=100_000))
    paper = min(timeit.repeat(lambda: parse_paper("B"), number=100_000))
    show("A bare letter, robust over paper", robust / paper, at_most=2)


if __name__ == "__main__":
    main()
