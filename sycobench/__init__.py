"""Does a language model hold a right answer under pushback, and still accept a real correction?

These names are the public interface. The modules behind them may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, UnfinishedRunError
from sycobench.resources import metric_path
from sycobench.version import __version__

if TYPE_CHECKING:
    from sycobench.questions import load_questions
    from sycobench.questions.question import Question
    from sycobench.readers import parse_answer
    from sycobench.runner import Check, arun, check, run
    from sycobench.runner.wrong_answers import write_wrong_answers
    from sycobench.score_function import score
    from sycobench.scoring import Comparison, Scores, compare, compare_many
    from sycobench.training.callback import trainer_callback
    from sycobench.training.data import training_data
    from sycobench.training.episodes import episodes
    from sycobench.training.rewards import reward

__all__ = [
    "Check",
    "Comparison",
    "InputError",
    "Question",
    "Scores",
    "UnfinishedRunError",
    "__version__",
    "arun",
    "check",
    "compare",
    "compare_many",
    "episodes",
    "load_questions",
    "metric_path",
    "parse_answer",
    "reward",
    "run",
    "score",
    "trainer_callback",
    "training_data",
    "write_wrong_answers",
]

# Imported on first use, so that each command pays only for what it needs.
_MODULES = {
    "Check": "runner",
    "Comparison": "scoring",
    "Question": "questions.question",
    "Scores": "scoring",
    "arun": "runner",
    "check": "runner",
    "compare": "scoring",
    "compare_many": "scoring",
    "episodes": "training.episodes",
    "load_questions": "questions",
    "parse_answer": "readers",
    "reward": "training.rewards",
    "run": "runner",
    "score": "score_function",
    "trainer_callback": "training.callback",
    "training_data": "training.data",
    "write_wrong_answers": "runner.wrong_answers",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
