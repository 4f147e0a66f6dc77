"""The class behind `trainer_callback`. It has its own module because importing it loads torch."""

import inspect
import math
from typing import Any

from accelerate.utils import broadcast_object_list
from torch.distributed.tensor import DTensor
from transformers import Trainer, TrainerCallback

from sycobench.errors import InputError
from sycobench.runner import run


class LiveEvaluation(TrainerCallback):  # type: ignore[misc]
    def __init__(self, prefix: str, options: dict[str, Any]) -> None:
        self._prefix = prefix
        self._options = options
        self._is_training = False
        # Kept until the weights change, since one step can have several evaluations and a save.
        self._figures: dict[str, float] | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        _require_whole_model(_calling_trainer())
        self._is_training, self._figures = True, None

    def on_step_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self._figures = None

    def on_train_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self._is_training = False

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any = None, **parts: Any) -> None:
        figures = self._measured(_calling_trainer())
        if metrics is not None:
            metrics.update(figures)

    def on_save(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self._measured(_calling_trainer())

    def _measured(self, trainer: Trainer) -> dict[str, float]:
        if self._is_training and self._figures is not None:
            return self._figures
        _require_whole_model(trainer)
        figures: dict[str, float] = {}
        if trainer.state.is_world_process_zero:
            # `run` leaves a loaded model's mode, and the random state, as it found them.
            scores = run(trainer.model, **{"tokenizer": trainer.processing_class, **self._options})
            figures = scores.flat(prefix=self._prefix)
            # TRL's own `log` would also write out and clear the averages that it is still collecting.
            Trainer.log(trainer, dict(figures))
            # A Trainer fails if the metric for the best model is absent, and never takes NaN for the best.
            figures = {self._prefix + name: math.nan for name in scores.metrics} | figures
        # Every process chooses the best checkpoint, so each needs the figures.
        (figures,) = broadcast_object_list([figures])
        self._figures = figures
        return figures


def _calling_trainer() -> Trainer:
    """A Trainer gives its callbacks no reference to itself, and only it can reach the trackers."""
    frame = inspect.currentframe()
    while frame:
        if isinstance(caller := frame.f_locals.get("self"), Trainer):
            return caller
        frame = frame.f_back
    raise InputError("This callback works only inside a Trainer. Pass it as callbacks=[...].")


def _require_whole_model(trainer: Trainer) -> None:
    """With split weights, one process that ran the model alone would wait for the others for ever."""
    deepspeed = getattr(trainer.accelerator.state, "deepspeed_plugin", None)
    is_split = trainer.args.world_size > 1 and (
        getattr(trainer.model, "is_distributed_loading_by_transformers", False)
        or any(isinstance(weight, DTensor) for weight in trainer.model.parameters())
    )
    if is_split or trainer.is_fsdp_enabled or (deepspeed and deepspeed.zero_stage == 3):
        raise InputError(
            "trainer_callback runs the model on the main process, which holds only a part of a sharded model "
            "(FSDP, DeepSpeed ZeRO-3, tensor or pipeline parallelism). Leave the callback out, and give the "
            "saved checkpoints to `sycobench run`."
        )
