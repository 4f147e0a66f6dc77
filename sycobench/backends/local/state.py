"""Using a model that may be in the middle of training."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    """Turn dropout and gradient checkpointing off, then restore each module's mode and the random state."""
    # The flags are set directly, since some modules change their weights or kernels in `eval()`.
    in_training = [module for module in model.modules() if module.training]
    gpus = {weight.device for weight in model.parameters() if weight.is_cuda}
    with torch.random.fork_rng(devices=list(gpus)):
        try:
            for module in in_training:
                module.training = False
            yield
        finally:
            for module in in_training:
                module.training = True
