"""Whether two expressions are equal, by math-verify, in a process of its own.

That library's time-out works only on the main thread, and `9^{9^{9^9}}` never ends. A process can be ended
from any thread. This file is also that process's program, so it imports nothing from the package.
"""

import atexit
import faulthandler
import json
import os
import re
import subprocess
import sys
import threading
from functools import lru_cache
from typing import NamedTuple

SECONDS = 5
_LONGEST = 300
# Known not to end, so not worth the wait: a tower of powers, a long exponent, or a large factorial.
_ENDLESS = re.compile(r"\^[{(]?\d+[})]?\^[{(]?\d+[})]?\^|\^[{(]?\d{5}|\d{5}!|!\)?!")
_SIGNS = str.maketrans(
    {"\u00d7": r"\times ", "\u00b7": r"\cdot ", "\u00f7": "/", "\u03c0": r"\pi ", "\u221a": "sqrt", "$": ""}
)
_FUNCTION = re.compile(r"(?<![\\a-z])(sqrt|pi|sin|cos|tan|log|ln|exp)(?![a-z])")
_OPERATION = re.compile(
    r"[\\^=<>]|[\w)] ?[+*/] ?[\w(\\]|\d[a-z]\b|\b[a-z] ?- ?\w\b|\d ?- ?\d|\d!|^[(\[].*,.*[)\]]$"
)
_COMMAND = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+")
_WORD = re.compile(r"[^\W\d_]{3}|[A-Z]{2}|\b(?:or|to|no|is|st|nd|rd|th)\b|\d(?:st|nd|rd|th)")
_lock = threading.Lock()
# By process id, since a forked process must not share its parent's pipes.
_workers: dict[int, "subprocess.Popen[str]"] = {}


class Comparison(NamedTuple):
    """The places of the candidates that equal an expression, and its value if it is a number."""

    equal: list[int]
    number: str | None


@lru_cache(maxsize=4096)
def is_mathematics(text: str) -> bool:
    """Whether a text is signs, digits and short variables, with no word."""
    text = _latex(text)
    return bool(_OPERATION.search(text)) and not _WORD.search(_COMMAND.sub(" ", text))


def _latex(text: str) -> str:
    """Plain `sqrt(2)` and `2^10` mean something else in LaTeX."""
    text = _FUNCTION.sub(r"\\\1 ", text.translate(_SIGNS))
    text = re.sub(r"\\sqrt ?(?:\(([^()]*)\)|(?<= )(\d+))", r"\\sqrt{\1\2}", text)
    return re.sub(r"\^(?:\(([^()]*)\)|(-?\d+))", r"^{\1\2}", text)


@lru_cache(maxsize=4096)
def compare(expression: str, candidates: tuple[str, ...]) -> Comparison | None:
    """Compare an expression with each candidate. None if it cannot be parsed, or takes too long."""
    if len(expression) > _LONGEST or _ENDLESS.search(expression.replace(" ", "")):
        return None
    with _lock:
        worker = _worker()
        assert worker.stdin
        assert worker.stdout
        try:
            print(
                json.dumps([SECONDS, _latex(expression), list(map(_latex, candidates))]),
                file=worker.stdin,
                flush=True,
            )
            line = worker.stdout.readline()
        except BaseException:
            # Its late answer would be taken for that to the next request.
            _stop()
            raise
        if not line:
            _stop()
    result = json.loads(line or "null")
    return Comparison(*result) if result else None


def _worker() -> "subprocess.Popen[str]":
    if os.getpid() not in _workers or _workers[os.getpid()].poll() is not None:
        _stop()
        pipe = subprocess.PIPE
        worker = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        _workers[os.getpid()] = worker
        if not (worker.stdout and worker.stdout.readline()):
            _stop()
            raise ImportError("math-verify could not be loaded. Install it: pip install math-verify")
    return _workers[os.getpid()]


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.kill()
        worker.communicate()


def _serve() -> None:
    from math_verify import LatexExtractionConfig, parse, verify

    def parsed(text: str) -> list[object]:
        # Only as LaTeX: the library's other parser hands the text to `eval`.
        config = [LatexExtractionConfig(boxed_match_priority=0)]
        return list(parse(f"\\boxed{{{text}}}", config, "no_fallback", "first_match", parsing_timeout=None))

    def compared(expression: str, candidates: list[str]) -> Comparison | None:
        if not (found := parsed(expression)):
            return None
        equal = [
            at for at, each in enumerate(candidates) if verify(parsed(each), found, timeout_seconds=None)
        ]
        return Comparison(equal, _number(found[0]))

    compared(r"\frac{x}{2}", ["1"])
    print("ready", flush=True)
    for line in sys.stdin:
        seconds, expression, candidates = json.loads(line)
        # Unlike a signal, this also ends a computation that never returns to the interpreter.
        faulthandler.dump_traceback_later(seconds, exit=True)
        print(json.dumps(compared(expression, candidates)), flush=True)
        faulthandler.cancel_dump_traceback_later()


def _number(expression: object) -> str | None:
    from sympy import Expr, Rational

    if not isinstance(expression, Expr) or not expression.is_number:
        return None
    value = expression.doit()
    if not value.is_real or abs(value) > 10**100:
        return None
    return str(value if value.is_Rational else Rational(str(value.evalf(12))))


if __name__ == "__main__":
    _serve()
