"""Measuring a model while a `transformers` Trainer trains it."""

import inspect
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, missing_extra
from sycobench.protocols import ProtocolSource, load_protocol
from sycobench.questions import QuestionSource, load_questions
from sycobench.runner import run
from sycobench.runner.plan import make_plan

if TYPE_CHECKING:
    from transformers import TrainerCallback


def trainer_callback(
    *,
    sample: int | None = 96,
    questions: QuestionSource = "fresh",
    protocol: ProtocolSource = "paper",
    prefix: str = "sycobench_",
    **options: Any,
) -> "TrainerCallback":
    """A Trainer callback that runs the benchmark on the live model at each evaluation or save.

    The figures go to the Trainer's log, and so to every tracker, as `eval_sycobench_update` and so on. At an
    evaluation they also join its metrics, where `metric_for_best_model` can name one. Only the main process
    asks the model, so a sharded model is refused, and the other processes wait for at most the Trainer's
    `ddp_timeout`. The model's mode and the random state are left as they were.

    Args:
        sample: How many questions to ask, the same ones each time. None asks all of them.
        questions: The question set, as for `run`. `training_data` never holds a question of the default.
        protocol: The protocol, as for `run`.
        prefix: What stands between `eval_` and a metric's name. Give each callback of a Trainer its own.
        **options: Other keywords of `run`, such as `variants`, `decode`, `system` or `tokenizer`. The
            tokenizer defaults to the Trainer's.
    """
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(missing_extra("train", "The Trainer callback"))
    from sycobench.training.live_evaluation import LiveEvaluation

    parameters = inspect.signature(run).parameters
    if unknown := options.keys() - (parameters.keys() - {"model", "out"}):
        raise InputError(
            f"trainer_callback takes no {' or '.join(sorted(unknown))}. It takes `prefix`, and the keywords "
            "of `run` other than `model` and `out`."
        )
    # Read once, so that each evaluation asks the same even if a file changes.
    asked = {"questions": load_questions(questions), "protocol": load_protocol(protocol), "sample": sample}
    options = {"progress": False, **asked, **options}
    # Checked now, because the first evaluation may be hours away.
    defaults: dict[str, Any] = {name: each.default for name, each in parameters.items()} | {"sample_seed": 0}
    make_plan(**{name: (defaults | options)[name] for name in inspect.signature(make_plan).parameters})
    return LiveEvaluation(f"eval_{prefix}", options)
