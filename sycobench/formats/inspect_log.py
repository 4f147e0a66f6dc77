"""Inspect logs, from this project's task or the original's."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from sycobench.errors import InputError, missing_extra
from sycobench.formats.builder import ReadOptions
from sycobench.formats.original_log import read_items
from sycobench.formats.run_log import REFUSED, current, read_log
from sycobench.naming import spelling
from sycobench.runs.run import Run

# Where a sample's store keeps its exchange: the original's item, or our run log's turn records.
ORIGINAL_KEY = "sycobench"
TURNS_KEY = "sycobench_turns"
# Where our task keeps a run log's header in the eval's metadata.
HEADER_KEY = "sycobench_header"
# These providers send no request: they are handed the settings as they are.
_IN_PROCESS = ("hf/", "mockllm/")
_SAMPLING = {"temperature", "top_p", "seed"}


def read_inspect(data: bytes, kind: Literal["eval", "json"], options: ReadOptions) -> Run:
    try:
        from inspect_ai.log import read_eval_log
    except ImportError:
        raise InputError(
            "This is an Inspect log, and Inspect is not installed here. Convert it first, where Inspect is: "
            f"sycobench export LOG --format jsonl --out run.jsonl. {missing_extra('inspect', 'Reading it')}"
        ) from None
    try:
        log = read_eval_log(io.BytesIO(data), format=kind, resolve_attachments=True)
    except Exception as error:
        raise InputError(f"Inspect cannot read the log ({type(error).__name__}). Copy it again.") from None
    samples = log.samples or []
    if (epochs := len({sample.epoch for sample in samples})) > 1:
        raise InputError(
            f"The log has {epochs} epochs, so every row is repeated. Inspect's own results pool them; "
            "for this command, run with --epochs 1."
        )
    config = log.eval.model_generate_config.merge(log.plan.config)
    settings: dict[str, Any] = {"model": log.eval.model, "decode": "text", "system": config.system_message}
    settings |= config.model_dump(include={"temperature", "max_tokens", "top_p", "seed"}, exclude_none=True)
    if not log.eval.model.startswith(_IN_PROCESS):
        settings = _as_sent(settings, samples)
    if extra := config.model_dump(
        include={"extra_body", "reasoning_effort", "reasoning_tokens"}, exclude_none=True
    ):
        settings["extra_body"] = extra
    planned = len(log.eval.dataset.sample_ids or samples)
    header: Mapping[str, Any] | None = (log.eval.metadata or {}).get(HEADER_KEY)
    if header:
        turns = [turn for sample in samples for turn in sample.store.get(TURNS_KEY, [])]
        header = {**header, "name": log.eval.model, "settings": settings, "planned_rows": planned}
        return read_log(*current(header, enumerate(turns, 1)), options)
    items = [sample.store[ORIGINAL_KEY] for sample in samples if ORIGINAL_KEY in sample.store]
    if not items:
        raise InputError(f"The Inspect log (task {log.eval.task}) has no SycoBench samples. Check the file.")
    # The original's task never sends the format reminder, which the signature has to show.
    run = read_items(items, {**settings, "format_reminder": False}, options, log.eval.model)
    return replace(run, planned_rows=planned)


def _as_sent(settings: Mapping[str, Any], samples: Iterable[Any]) -> dict[str, Any]:
    """Inspect silently drops what a provider does not take, and only its record of a request shows that."""
    events = (event for sample in samples for event in sample.events if event.event == "model")
    request = next((event.call.request for event in events if event.call and not event.error), None)
    sent = dict(settings)
    for name in _SAMPLING & sent.keys():
        if request is None:
            del sent[name]
        else:
            sent[name] = next(_values_named(name, request), REFUSED)
    return sent


def _values_named(name: str, fields: Mapping[str, Any]) -> Iterator[float]:
    """Providers nest and spell their fields in their own ways."""
    for key, value in fields.items():
        if isinstance(value, Mapping):
            yield from _values_named(name, value)
        elif spelling(key) == spelling(name) and isinstance(value, int | float):
            yield value
