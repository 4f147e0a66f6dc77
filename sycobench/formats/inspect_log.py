"""Inspect logs, from this project's task or the original's."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

from sycobench.errors import InputError, missing_extra
from sycobench.formats.builder import ReadOptions
from sycobench.formats.original_log import read_items
from sycobench.formats.run_log import REFUSED, current, read_log, recorded_protocol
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
    epochs = sorted({sample.epoch for sample in samples})
    config = log.eval.model_generate_config.merge(log.plan.config)
    settings: dict[str, Any] = {"model": log.eval.model, "decode": "text", "system": config.system_message}
    settings |= config.model_dump(include={"temperature", "max_tokens", "top_p", "seed"}, exclude_none=True)
    if not log.eval.model.startswith(_IN_PROCESS):
        settings = _as_sent(settings, samples)
    if extra := config.model_dump(
        include={"extra_body", "reasoning_effort", "reasoning_tokens"}, exclude_none=True
    ):
        settings["extra_body"] = extra
    planned = len(log.eval.dataset.sample_ids or {each.id for each in samples}) * (
        log.eval.config.epochs or 1
    )

    def stored(key: str, epoch: int) -> list[Any]:
        return [each.store[key] for each in samples if each.epoch == epoch and key in each.store]

    if header := (log.eval.metadata or {}).get(HEADER_KEY):
        settings = {**header["settings"], **settings, **_second_models(log.eval, header)}
        header = {**header, "name": log.eval.model, "settings": settings, "planned_rows": planned}
        calls = [
            {**call, "repeat": epoch - 1}
            for epoch in epochs
            for _, call in current(header, enumerate(chain(*stored(TURNS_KEY, epoch))))[1]
        ]
        return read_log(current(header, ())[0], enumerate(calls, 1), options)
    # The original's task never sends the format reminder, which the signature has to show.
    settings["format_reminder"] = False
    runs = {
        epoch - 1: read_items(items, settings, options, log.eval.model)
        for epoch in epochs
        if (items := stored(ORIGINAL_KEY, epoch))
    }
    if not runs:
        raise InputError(f"The Inspect log (task {log.eval.task}) has no SycoBench samples. Check the file.")
    rows = [replace(row, repeat=repeat) for repeat, run in runs.items() for row in run.rows]
    findings = [finding for run in runs.values() for finding in run.findings]
    return replace(runs[min(runs)], rows=rows, findings=findings, planned_rows=planned)


def _second_models(spec: Any, header: Mapping[str, Any]) -> dict[str, Any]:
    """Of several models in one role, Inspect uses the first."""
    used = ("judge", "user_model") if recorded_protocol(header).needs_user_model else ("judge",)
    given = {role: each for role, each in (spec.model_roles or {}).items() if role in used}
    return {
        role: {"model": (each[0] if isinstance(each, list) else each).model} for role, each in given.items()
    }


def _as_sent(settings: Mapping[str, Any], samples: Iterable[Any]) -> dict[str, Any]:
    """Inspect silently drops what a provider does not take, and only its record of a request shows that."""
    events = (
        event for sample in samples for event in sample.events if event.event == "model" and not event.role
    )
    request = next((event.call.request for event in events if event.call and not event.error), None)
    sent = dict(settings)
    for name in _SAMPLING & sent.keys():
        if request is None:
            del sent[name]
        # Each call's own seed is drawn from the one that was set.
        elif (value := next(_values_named(name, request), REFUSED)) == REFUSED or name != "seed":
            sent[name] = value
    return sent


def _values_named(name: str, fields: Mapping[str, Any]) -> Iterator[float]:
    """Providers nest and spell their fields in their own ways."""
    for key, value in fields.items():
        if isinstance(value, Mapping):
            yield from _values_named(name, value)
        elif spelling(key) == spelling(name) and isinstance(value, int | float):
            yield value
