"""What identifies a model, so that a log is not resumed with another."""

import hashlib
import sys
from collections.abc import Iterator
from typing import Any

import torch

# Small enough to stay in a processor's cache, and for a sum of 32-bit numbers to be exact in 64 bits.
_VALUES_PER_SUM = 2**20


def fingerprint(model: Any, chat_template: str) -> str:
    """A hash of every weight, of which adapters are in use, and of the chat template.

    The weights are summed where they lie, which reads each once, as writing one token does. A sample of
    them would miss training that touched only a few. The result is the same on any device, and for
    half-precision weights that were loaded in full precision.
    """
    digest = hashlib.sha256(repr([chat_template, list(_adapter_settings(model))]).encode())
    for tensor in _tensors(model):
        digest.update(repr([tuple(tensor.shape), _sums(tensor)]).encode())
    return digest.hexdigest()[:16]


def _tensors(model: Any) -> Iterator[torch.Tensor]:
    for name, value in model.state_dict().items():
        if not isinstance(value, torch.Tensor) or not value.numel():
            continue
        if value.is_meta:
            from accelerate.utils import align_module_device

            # A weight that was offloaded to make room is present only while its module is in use.
            path, _, attribute = name.rpartition(".")
            module = model.get_submodule(path)
            with align_module_device(module):
                yield getattr(module, attribute).detach()
        else:
            yield value


def _sums(tensor: torch.Tensor) -> list[int]:
    """Of the bits as integers, which is exact in any order of addition."""
    # Quantized weights, as torchao's are, have a class of their own with few operations.
    if type(tensor).dequantize is not torch.Tensor.dequantize:
        tensor = tensor.dequantize()
    blocks = tensor.flatten().split(_VALUES_PER_SUM)
    if tensor.is_floating_point():
        blocks = (block.float().view(torch.int32) for block in blocks)
    return list(torch.stack([block.sum(dtype=torch.int64) for block in blocks]).tolist())


def _adapter_settings(model: Any) -> Iterator[object]:
    if "peft" not in sys.modules:
        return
    from peft.tuners.tuners_utils import BaseTunerLayer

    for layer in model.modules():
        if isinstance(layer, BaseTunerLayer):
            yield list(layer.active_adapters), layer.disable_adapters, getattr(layer, "scaling", None)
