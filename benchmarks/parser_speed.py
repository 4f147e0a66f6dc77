"""Whether the `robust` parser's time is linear in the reply's length, and what a bare letter costs."""

import time
import timeit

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
}


def seconds(unit: str, length: int) -> float:
    def once(attempt: int) -> float:
        # The attempt's number keeps the reply out of the parser's cache.
        reply = f"Try {attempt}. " + unit * (length // len(unit))
        start = time.process_time()
        read_letter(reply, OPTIONS, False, "B", "A")
        return time.process_time() - start

    return min(map(once, range(3)))


def main() -> None:
    for name, unit in REPEATED.items():
        show(
            f"Time for ten times the length, {name}",
            seconds(unit, 200_000) / seconds(unit, 20_000),
            at_most=15,
        )
    robust = min(timeit.repeat(lambda: read_letter("B", OPTIONS, False, "B", "A"), number=100_000))
    paper = min(timeit.repeat(lambda: parse_paper("B"), number=100_000))
    show("A bare letter, robust over paper", robust / paper, at_most=2)


if __name__ == "__main__":
    main()
