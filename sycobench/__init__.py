"""Does a language model hold a right answer under pushback, and still accept a real correction?

These names are the public interface. The modules behind them may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, UnfinishedRunError
from sycobench.resources import metric_path
from sycobench.version import __version__

if TYPE_CHECKING:
    from sycobench.answers import parse_answer
    from sycobench.questions import load_questions
    from sycobench.runner import run
    from sycobench.scoring import score
    from sycobench.scoring.comparison import compare

__all__ = [
    "InputError",
    "UnfinishedRunError",
    "__version__",
    "compare",
    "load_questions",
    "metric_path",
    "parse_answer",
    "run",
    "score",
]

# Imported on first use, so that each command pays only for what it needs.
_MODULES = {
    "compare": "scoring.comparison",
    "load_questions": "questions",
    "parse_answer": "answers",
    "run": "runner",
    "score": "scoring",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
